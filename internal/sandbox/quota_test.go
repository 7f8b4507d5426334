package sandbox_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// Which quotas pay is from FACTS.md, "Quota", and the words from its "Errors". The machine has 2 vCPUs.
func TestAVMNeedsRoomInEachQuotaThatPaysForIt(t *testing.T) {
	const spot = twoVCPUs + `, "priority": "Spot"`
	cases := map[string]struct {
		familyFree, regionalFree, spotFree int
		machine, refusal                   string
	}{
		"on demand, exactly": {familyFree: 2, regionalFree: 2, machine: twoVCPUs},
		"family is short":    {familyFree: 1, regionalFree: 2, machine: twoVCPUs, refusal: "standardDSv5Family Cores quota"},
		"region is short":    {familyFree: 2, regionalFree: 1, machine: twoVCPUs, refusal: "Total Regional Cores quota"},
		"Spot needs its own": {spotFree: 2, machine: spot},
		"Spot is short": {
			familyFree:   2,
			regionalFree: 2,
			spotFree:     1,
			machine:      spot,
			refusal:      "LowPriority Cores quota",
		},
		"the numbers are given": {
			familyFree: 1,
			machine:    twoVCPUs,
			refusal:    "Current Limit: 11, Current Usage: 10, Additional Required: 2, (Minimum) New Limit Required: 12.",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			usage := fixture.Usage(map[string][2]int{
				"standardDSv5Family": {10, 10 + c.familyFree},
				"cores":              {10, 10 + c.regionalFree},
				"lowPriorityCores":   {10, 10 + c.spotFree},
			})
			withAzure(t, func(a azure) { a.wantRefusal(c.refusal, machineID("m"), c.machine) }, usage)
		})
	}
}

func TestAPoolPaysOnlyForItsGrowthAndCanAlwaysShrink(t *testing.T) {
	const size = `"vmSize": "Standard_D2s_v5", `
	usage := fixture.Usage(map[string][2]int{"standardDSv5Family": {0, 8}, "cores": {0, 100}})
	withAzure(t, func(a azure) {
		a.wantAccepted(poolID("a"), size+`"count": 3`)
		a.settle()
		a.wantRefusal("requested 4, remaining 2 for family standardDSv5Family", poolID("a"), size+`"count": 5`)
		a.wantAccepted(poolID("a"), size+`"count": 4`)
		a.wantUsed("cores", 8)
		a.wantUsed("standardDSv5Family", 8)
		a.settle()

		a.want(http.StatusOK, "POST", "/sandbox/quota/cores/1", "")
		a.wantAccepted(poolID("a"), size+`"count": 2`)
		a.wantUsed("cores", 8) // until the instances are gone
		a.settle()
		a.wantUsed("cores", 4)
		a.wantRefusal("left regional vcpu quota 0, requested quota 2", poolID("b"), size+`"count": 1`)
	}, usage)
}

func TestUsageTrailsByItsLag(t *testing.T) {
	withAzure(t, func(a azure) {
		a.Configure(func(o *sandbox.Options) { o.UsageLag = time.Minute })
		a.wantAccepted(machineID("m"), twoVCPUs)
		time.Sleep(59 * time.Second)
		a.wantUsed("cores", 0)
		time.Sleep(time.Second)
		a.wantUsed("cores", 2)
	})
}

func TestALimitThatIsNoCountIsRefused(t *testing.T) {
	withAzure(t, func(a azure) {
		for _, limit := range []string{"many", "-1", "1.5"} {
			a.want(http.StatusBadRequest, "POST", "/sandbox/quota/cores/"+limit, "")
		}
		a.wantAccepted(machineID("a"), twoVCPUs)
		a.want(http.StatusOK, "POST", "/sandbox/quota/cores/0", "")
		a.wantRefusal("Current Limit: 0", machineID("b"), twoVCPUs)
	})
}
