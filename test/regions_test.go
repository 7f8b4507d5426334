package test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/nodefit/nodefit/api/crds"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// Each file in script/recorded/ starts with the three recorded regions, as folders of Azure's exports without usage.
func TestScriptsOnRecordedRegions(t *testing.T) {
	exports := map[string][]input.File{}
	for _, region := range []string{"eastus", "westeurope", "canadaeast"} {
		sizes, prices := fixture.Region(t, region)
		exports[region] = []input.File{sizes, prices}
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("script", "recorded"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examplePath())
			for region, files := range exports {
				for _, file := range files {
					path := filepath.Join(env.WorkDir, "regions", region, file.Name)
					if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, 0o644)); err != nil {
						return err
					}
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"field": field,
			"found": found,
			"sub":   substitute,
		},
	})
}

const manyRegions = 40

var tenNodes = []string{"where", "--size", "D8s_v5", "--nodes", "10"}

// The sandbox has Resource Manager's throttle on reads, and here the limit that users report of the price list.
func TestFortyRegionsAreReadWithoutA429(t *testing.T) {
	pool := examplePath("quota-wall", "general.yaml")
	for name, args := range map[string][]string{
		"a size":     tenNodes,
		"Spot":       append(slices.Clone(tenNodes), "--spot", "--zones", "3"),
		"a NodePool": {"where", pool},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAzure(t, sandbox.Options{Regions: sandbox.Regions(manyRegions), PricesPerMinute: 10}, demoCluster(t))
			report := nodefit(t, a.env(), args...)
			fitting := 0
			for _, region := range report.Get("regions").Items {
				if region.Get("fits").True() && region.Get("costPerHour").Present() {
					fitting++
				}
			}
			if fitting != manyRegions || a.timesThrottled() != 0 {
				t.Errorf(
					"it fits at a known cost in %d regions, with %d throttled calls: %.2000s",
					fitting,
					a.timesThrottled(),
					report,
				)
			}
		})
	}
}

// A snapshot takes every region's whole price list, which is more calls than the list allows in a minute.
func TestSnapshotWaitsForThePriceList(t *testing.T) {
	const regions = 6
	a := newAzure(t, sandbox.Options{Time: 60, Regions: sandbox.Regions(regions), PricesPerMinute: 5}, demoCluster(t))
	folder := t.TempDir()
	report := nodefit(t, a.env(), "snapshot", "--regions", "all", "-d", folder)
	saved := fixture.Must(filepath.Glob(filepath.Join(folder, "*", "prices.json")))(t)
	if len(saved) != regions || a.timesThrottled() != 0 {
		t.Errorf("%d price lists are saved, with %d throttled calls: %s", len(saved), a.timesThrottled(), report)
	}
}

// The context's nodes say which of the subscription's clusters it is, and its NodePools count for that one.
func TestQuotaReadsAContext(t *testing.T) {
	c := startCluster(t, crds.NodePool(), crds.AKSNodeClass(), crds.Karpenter("NodeClaim"))
	fixture.NoError(t, c.Apply(t.Context(), exampleFile(t, "two-clusters/prod", "general.yaml").Data))
	fixture.NoError(t, c.Apply(t.Context(), []byte(nodeOfProd)))
	a := newAzure(t, sandbox.Options{Time: 1000},
		exampleFile(t, "two-clusters/staging", "cluster.json"),
		exampleFile(t, "two-clusters/prod", "cluster.json"),
		exampleFile(t, "two-clusters", "usage.json"),
	)
	report := nodefit(t, a.env(), "quota", "--kubeconfig", c.Kubeconfig)
	// 48 are used. The NodePool may add 64 - 16, and staging's pool (10 + 1 - 4) × 4.
	wantField(t, report, "quotas[0].promised", "124")
	wantField(t, report, "quotas[0].clusters[0].name", "prod")
	wantField(t, report, "quotas[0].clusters[0].used", "16")

	report = nodefit(t, nil, "where", "--kubeconfig", c.Kubeconfig, examplePath("regions"))
	// The limit of 64 vCPUs is 8 × D8s_v5, at 0.42 in the example's cheapest region with the quota.
	wantField(t, report, "regions[0].region", "swedencentral")
	wantField(t, report, "regions[0].costPerHour", "3.36")
}

const nodeOfProd = `
apiVersion: v1
kind: Node
metadata:
  name: aks-general-1
  labels: {karpenter.sh/nodepool: general, node.kubernetes.io/instance-type: Standard_D16s_v5}
spec:
  providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/mc_platform_prod_eastus/providers/vms/1
`

// Markup in the name of a policy or a cluster is text in a real browser.
func TestRegionPagesKeepMarkupAsText(t *testing.T) {
	const markup = `<img src=x onerror=document.write(6*7)>`
	chromium := needProgram(t, exec.LookPath, "chromium")
	root := t.TempDir()
	fixture.NoError(t, os.CopyFS(root, os.DirFS(examplePath())))
	assignment := exampleFile(t, "regions/policy", "assignment.json")
	writeFile(
		t,
		filepath.Join(root, "regions", "policy"),
		"assignment.json",
		replaced(t, assignment, "Data residency", markup).Data,
	)
	cluster := exampleFile(t, "two-clusters/staging", "cluster.json")
	writeFile(
		t,
		filepath.Join(root, "two-clusters", "staging"),
		"cluster.json",
		replaced(t, cluster, `"apps"`, `"`+markup+`"`).Data,
	)

	for want, args := range map[string][]string{
		`(?s)swedencentral.*✓ fits.*az quota update.*&lt;img src=x`: append(slices.Clone(tenNodes), "regions"),
		`(?s)116 promised, limit 100.*&lt;img src=x.*value=116`:     {"quota", "two-clusters"},
	} {
		cmd := exec.Command("nodefit", append(args, "-o", "html")...)
		cmd.Dir = root
		dom := render(t, chromium, answerOf(t, cmd))
		if !regexp.MustCompile(want).MatchString(dom) || activeContent.MatchString(dom) {
			t.Errorf("the page of %s does not match %s, or holds active content:\n%s", args[0], want, dom)
		}
	}
}

// BenchmarkWhere reports how many times as long as one region forty take, in real time and as a whole process. Each has
// the 1,356 sizes of East US. The sandbox runs on the same cores, and its replies take the time in the name.
func BenchmarkWhere(b *testing.B) {
	sizes, _ := fixture.Region(b, "eastus")
	for _, request := range []struct {
		name string
		args []string
	}{
		{name: "size", args: tenNodes},
		{name: "NodePool", args: []string{"where", examplePath("quota-wall", "general.yaml")}},
	} {
		for _, latency := range []time.Duration{0, 200 * time.Millisecond, time.Second} {
			b.Run(fmt.Sprintf("%s/replies-in-%s", request.name, latency), func(b *testing.B) {
				options := sandbox.Options{Latency: latency, Regions: sandbox.Regions(manyRegions)}
				throttled := 0
				timeOf := func(args ...string) float64 {
					a := newAzure(b, options, demoCluster(b), sizes)
					defer func() { throttled += a.timesThrottled() }()
					return fixture.Fastest(2, func() { nodefit(b, a.env(), slices.Concat(request.args, args)...) }).Seconds()
				}
				one := timeOf("--regions", "westeurope")
				all := timeOf()
				b.ReportMetric(one, "s-one-region")
				b.ReportMetric(all/one, "x-one-region")
				b.ReportMetric(float64(throttled), "429s")
			})
		}
	}
}
