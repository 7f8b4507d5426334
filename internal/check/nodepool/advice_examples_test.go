package nodepool

import (
	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

// scenariosOfEveryEdit has each rule name an edit, and each instruction said, at least once.
func scenariosOfEveryEdit() []*scenario {
	dsv3 := term("sku-series", "In", "Ds_v3")
	tooFewSeries := scenarioTerm{Key: labels.SKUSeries, Operator: "In", Values: []string{"Ds_v3", "Dps_v6"}, MinValues: 2}
	return []*scenario{
		onePool(dsv3),
		onePool(term(zoneKey, "In", "3")),
		onePool(term(osKey, "In", "windows")),
		onePool(term(osKey, "In", "linux", "windows")),
		onePool(term("sku-family", "In", "Dsv3")),
		onePool(term("sku-familly", "In", "D")),
		onePool(term("karpenter.k8s.aws/instance-hypervisor", "In", "nitro")),
		onePool(dsv3, term("sku-cpu", "Gt", "100")),
		onePool(dsv3, term("sku-gpu-name", "In", "A100")),
		onePool(term("sku-series", "In", "Ds_v5"), term("sku-storage-ephemeralos-maxsize", "Gt", "40")),
		onePool(tooFewSeries, term("kubernetes.io/arch", "In", "amd64")),

		onePool().withClass(func(c *scenarioClass) { c.APIVersion = "karpenter.azure.com/v1alpha2" }),
		onePool().withClass(func(c *scenarioClass) { c.ImageFamily = "ubuntu" }),
		onePool().withClass(func(c *scenarioClass) { c.DiskField = "osDiskSizeGb" }),
		onePool().withClass(func(c *scenarioClass) { c.DiskGiB = 160 }),
		onePool().withClass(func(c *scenarioClass) { c.TrustedLaunch = true }),

		onePool().withPool(func(p *scenarioPool) { p.ClassName = "alphas" }),
		onePool().withPool(func(p *scenarioPool) { p.ClassKind = "EC2NodeClass" }),
		onePool().withPool(func(p *scenarioPool) { clear(p.Limits) }),
		onePool().withPool(func(p *scenarioPool) { p.Limits["cpu"] = "1" }),
		onePool().withCopyNamed("default"),
		onePool().denying(checktest.OfType(fit.TypeDisk)),

		onePool(term(labels.Mode, "In", "system")).onScaleSets(),
		onePool(term(labels.ScaleSetPriority, "In", "regular")).onScaleSets(),
		onePool(term(labels.EBPFDataplane, "In", "cilium")).onScaleSets(),
		onePool(term("example.com/team", "In", "a", "b")).onScaleSets(),
		onePool().onScaleSets().withPool(func(p *scenarioPool) { p.Requirements = nil }),
		onePool().onScaleSets().withPool(func(p *scenarioPool) { p.StartupTaint = true }),
		onePool().onScaleSets().withClass(func(c *scenarioClass) { c.Streaming = true }),
		onePool().onScaleSets().withClass(func(c *scenarioClass) { c.MaxPods = 20 }),

		onePool().withQuota(20),
		onePool(dsv3).withQuota(20),
		onePool(dsv3).withQuota(100).withCopyNamed("bravo"),
		onePool(dsv3).withQuota(20).withPool(func(p *scenarioPool) {
			clear(p.Limits)
			p.Replicas = new(30)
		}),
	}
}

// onePool has a pool of up to 64 on-demand vCPUs, and nothing that is known to refuse it.
func onePool(terms ...scenarioTerm) *scenario {
	class := &scenarioClass{
		APIVersion:  "karpenter.azure.com/v1beta1",
		ImageFamily: "Ubuntu",
		DiskField:   "osDiskSizeGB",
		DiskGiB:     128,
	}
	pool := &scenarioPool{
		Name:         "alpha",
		ClassName:    "alpha",
		ClassKind:    "AKSNodeClass",
		Requirements: append(terms, term(capacityKey, "In", "on-demand")),
		Limits:       map[string]string{"cpu": "64"},
	}
	return &scenario{
		Pools:   []*scenarioPool{pool},
		Classes: map[string]*scenarioClass{"alpha": class},
		Subnet:  "10.0.0.0/16",
	}
}

func (s *scenario) onScaleSets() *scenario {
	s.Launcher = fit.ScaleSets.Launcher
	return s
}

func (s *scenario) withClass(change func(*scenarioClass)) *scenario {
	change(s.Classes["alpha"])
	return s
}

func (s *scenario) withPool(change func(*scenarioPool)) *scenario {
	change(s.Pools[0])
	return s
}

func (s *scenario) withCopyNamed(name string) *scenario {
	pool := *s.Pools[0]
	pool.Name = name
	s.Pools = append(s.Pools, &pool)
	return s
}

func (s *scenario) denying(condition string) *scenario {
	s.Denied = append(s.Denied, condition)
	return s
}

// withQuota gives the region and the Ds_v3 series so many vCPUs each.
func (s *scenario) withQuota(vCPUs int) *scenario {
	s.Quota = map[string][2]int{"cores": {0, vCPUs}, "standardDSv3Family": {0, vCPUs}}
	return s
}
