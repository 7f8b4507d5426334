package survey_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

func surveyOf(t *testing.T, files ...input.File) *survey.Survey {
	return checktest.Survey(t, fit.Options{}, files...)
}

// AKS's default pool is Linux, amd64, on demand and of family D; system-surge is tainted CriticalAddonsOnly.
func TestDefaultPoolsAreJudged(t *testing.T) {
	s := surveyOf(t, checktest.Cluster{DefaultPools: true}.File())
	if len(s.Judged()) != 2 {
		t.Fatalf("pools: %+v", s.Pools)
	}
	pool := s.Pool("default")
	usable := fit.Names(pool.Verdict.Sizes(pool.Verdict.Usable))
	for size, want := range map[string]bool{"Standard_D2s_v5": true, "Standard_D2ps_v5": false, "Standard_E2s_v5": false} {
		if slices.Contains(usable, size) != want {
			t.Errorf("%s is usable: %t", size, !want)
		}
	}
	if !pool.Implied || pool.At("spec").File != "cluster.json" {
		t.Errorf("default is at %+v", pool.At("spec"))
	}
	taints := s.Pool("system-surge").Value.Spec.Template.Spec.Taints
	if len(taints) != 1 || taints[0].Key != "CriticalAddonsOnly" {
		t.Errorf("system-surge has the taints %v", taints)
	}
}

func TestAGivenPoolReplacesTheDefaultOfItsName(t *testing.T) {
	s := surveyOf(t, checktest.Cluster{DefaultPools: true}.File(), fixture.Pool("default", "", "", ""))
	if len(s.Pools) != 2 || s.Pool("default").Implied || !s.Pool("system-surge").Implied || s.Pool("other") != nil {
		t.Errorf("pools: %+v", s.Pools)
	}
}

func TestWhichNodeClassesAKSMakes(t *testing.T) {
	for name, c := range map[string]struct {
		cluster *aks.Cluster
		want    []string
	}{
		"no cluster":  {want: []string{"default"}},
		"without NAP": {cluster: &aks.Cluster{}, want: []string{"default"}},
		"Auto":        {cluster: &aks.Cluster{NAP: true}, want: []string{"default", "system-surge"}},
		"None":        {cluster: &aks.Cluster{NAP: true, NoDefaultPools: true}},
	} {
		s := survey.Survey{Unit: &unit.Unit{Cluster: c.cluster}}
		for _, class := range []string{"default", "system-surge", "other"} {
			if got := s.HasOwnClass(class); got != slices.Contains(c.want, class) {
				t.Errorf("%s: got %t for %s", name, got, class)
			}
		}
	}
}

func TestOnlyAValidPoolWithAValidClassIsJudged(t *testing.T) {
	s := surveyOf(t,
		fixture.Pool("good", "", "", ""),
		fixture.Pool("bad-class", "", "", "osDiskSizeGB: 1"),
		fixture.Pool("bad-pool", "", "weight: 1000", ""),
		fixture.Pool("unreadable", "", "limits: 1", ""),
	)
	if judged := s.Judged(); len(s.Pools) != 4 || len(judged) != 1 || judged[0].Name() != "good" {
		t.Errorf("judged: %+v", judged)
	}
}

// In fixture.Pool, the class's spec is on line 14.
func TestAClassFieldIsPlacedInTheClassUnderThePoolsName(t *testing.T) {
	pool := surveyOf(t, fixture.Pool("a", "", "", "osDiskSizeGB: 64")).Pools[0]
	want := finding.Place{Object: "NodePool/a", File: "a.yaml", Line: 14}
	if got := pool.ClassAt("spec.osDiskSizeGB"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestGatesWithoutDataAreListed(t *testing.T) {
	isVM := checktest.OfType(fit.TypeVM)
	subnet := checktest.Subnet("10.0.0.0/24")
	elsewhere := fixture.Pool("b", "", "", "vnetSubnetID: "+checktest.SubnetID+"2")
	for name, c := range map[string]struct {
		inputs []input.File
		want   string
	}{
		"nothing":            {want: "subscription policy quota subnet"},
		"sizes":              {inputs: checktest.Files(checktest.Listing(checktest.Size(t, "D2s_v3"))), want: "policy quota subnet"},
		"an assignment":      {inputs: checktest.Files(checktest.Policy("p", "deny", isVM)), want: "subscription quota subnet"},
		"a definition alone": {inputs: checktest.Files(checktest.Definition("p", "deny", isVM)), want: "subscription policy quota subnet"},
		"usage":              {inputs: checktest.Files(checktest.Quota{}.File()), want: "subscription policy subnet"},
		"the subnet":         {inputs: checktest.Files(subnet), want: "subscription policy quota"},
		"one of two subnets": {inputs: checktest.Files(subnet, elsewhere), want: "subscription policy quota subnet"},
	} {
		s := surveyOf(t, append(c.inputs, checktest.Pool())...)
		if got := strings.Join(s.NotChecked(), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// The cheapest size has 2 vCPUs, so a quota of 10 pays for 5 nodes.
func TestAStaticPoolIsChargedForTheNodesThatItLacks(t *testing.T) {
	node := fixture.Text(
		"node.yaml",
		"{apiVersion: v1, kind: Node, metadata: {name: one, labels: {karpenter.sh/nodepool: z}}}",
	)
	for _, c := range []struct {
		name      string
		spec      string
		running   int
		more      []input.File
		launched  int
		unpaid    int
		stoppedBy fit.Gate
	}{
		{name: "all fit", spec: "replicas: 3", launched: 3},
		{name: "quota stops it", spec: "replicas: 7", launched: 5, unpaid: 2, stoppedBy: fit.GateQuota},
		{name: "its limit holds", spec: "replicas: 7\n  limits: {nodes: 2}", launched: 2},
		{name: "one node runs", spec: "replicas: 3", more: checktest.Files(node), launched: 2},
		{name: "its status counts two", spec: "replicas: 3", running: 2, more: checktest.Files(node), launched: 1},
		{name: "more run than it wants", spec: "replicas: 0", more: checktest.Files(node)},
	} {
		t.Run(c.name, func(t *testing.T) {
			static := fixture.Pool("z", checktest.OnlyDsv3, c.spec, "")
			status := fmt.Appendf(nil, "status: {nodes: %d}\n---", c.running)
			static.Data = bytes.Replace(static.Data, []byte("---"), status, 1)
			usage := checktest.Quota{Regional: 100, Dsv3: 10}.File()
			s := surveyOf(t, append(c.more, static, checktest.Pool(checktest.OnlyDsv3), usage)...)
			pool := s.Pool("z")
			if len(pool.Static) != c.launched || pool.Unpaid != c.unpaid || pool.StoppedBy != c.stoppedBy {
				t.Errorf("%d launched, %d stopped by %q", len(pool.Static), pool.Unpaid, pool.StoppedBy)
			}
			if left, _ := s.Pool("a").Verdict.Headroom(); left.AtMost != 10-2*c.launched {
				t.Errorf("the other pool has %d vCPUs left", left.AtMost)
			}
			if used := s.Given.Quota[quota.Regional].Used; used != 0 {
				t.Errorf("the given site is charged %d vCPUs", used)
			}
		})
	}
}

func TestAVariantIsJudgedOnceAndACopyHasItsOwn(t *testing.T) {
	s := surveyOf(t, fixture.Pool("a", "", "", ""))
	judged := 0
	judge := func() *survey.Survey {
		judged++
		return &survey.Survey{}
	}
	first := s.Variant("one", judge)
	if s.Variant("one", judge) != first || judged != 1 {
		t.Errorf("one edit was judged %d times", judged)
	}
	if s.Variant("two", judge) == first || s.Copy().Variant("one", judge) == first {
		t.Error("another edit, or the same edit of a copy, has got the first one's survey")
	}
}
