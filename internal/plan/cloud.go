package plan

import (
	"context"
	"slices"

	opstatus "github.com/awslabs/operatorpkg/status"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
	"github.com/nodefit/nodefit/internal/quota"
)

// pool is a NodePool in a simulation.
type pool struct {
	*fit.Verdict
	// ready is the NodePool as Karpenter's scheduler wants it.
	ready *karpv1.NodePool
	// offered tells what the provider takes to be available, quota and addresses aside.
	offered func(*fit.Offering) bool
	// keep names sizes that stay listed even when unavailable, because nodes run on them.
	keep map[string]bool

	types     []*cloudprovider.InstanceType
	available []*fit.Offering
}

func newPool(v *fit.Verdict, offered func(*fit.Offering) bool) *pool {
	ready := v.NodePool.DeepCopy()
	ready.Status = karpv1.NodePoolStatus{}
	ready.StatusConditions().SetTrue(karpv1.ConditionTypeValidationSucceeded)
	ready.StatusConditions().SetTrue(karpv1.ConditionTypeNodeClassReady)
	return &pool{Verdict: v, ready: ready, offered: offered, keep: map[string]bool{}}
}

// cloud is the provider as Karpenter's scheduler sees it, which asks for no more than instance types.
type cloud struct {
	cloudprovider.CloudProvider
	world *fit.World
	pools []*pool
	// What NAP has learned from refusals: by family the fewest vCPUs that were refused, and that Spot was.
	tooLarge map[quota.Key]int
	noSpot   bool
}

func (c *cloud) pool(name string) *pool {
	if i := slices.IndexFunc(c.pools, func(p *pool) bool { return p.NodePool.Name == name }); i >= 0 {
		return c.pools[i]
	}
	return nil
}

func (c *cloud) GetSupportedNodeClasses() []opstatus.Object {
	return []opstatus.Object{&v1beta1.AKSNodeClass{}}
}

func (c *cloud) GetInstanceTypes(_ context.Context, nodePool *karpv1.NodePool) ([]*cloudprovider.InstanceType, error) {
	return slices.Clone(c.pool(nodePool.Name).types), nil
}

// believes reports whether the provider, as things stand, sees nothing against an offering of its quota.
func (c *cloud) believes(o *fit.Offering) bool {
	if c.world.Provider.Foresees {
		_, short := c.world.Quota.Short(o.Charge())
		return !short
	}
	refused, learned := c.tooLarge[o.Size.Family]
	return o.Spot && !c.noSpot || !o.Spot && (!learned || o.Size.VCPUs < refused)
}

// refresh rebuilds the instance types of the pools whose offerings have changed, and reports whether any have.
func (c *cloud) refresh() (changed bool) {
	for _, p := range c.pools {
		room, _ := c.world.NodeRoom(p.Class)
		isAvailable := func(o *fit.Offering) bool {
			return p.offered(o) && c.believes(o) && (room > 0 || !c.world.Provider.Foresees)
		}
		available := p.Offerings(isAvailable)
		if p.types == nil || !slices.Equal(available, p.available) {
			sizes := p.Sizes(func(o *fit.Offering) bool { return isAvailable(o) || p.keep[o.Size.Name] })
			p.available, p.types, changed = available, instancetype.Build(p.Verdict, sizes, isAvailable), true
		}
	}
	return changed
}

// launch asks Azure for a node. It gives the gate that refuses and why, and lets NAP learn what it would.
func (c *cloud) launch(p *pool, o *fit.Offering) (refusedBy fit.Gate, why string) {
	for constraint := range p.Each(p.Refusals(o) &^ p.Of(fit.GateQuota) &^ p.Of(fit.GateSubnet)) {
		return constraint.Gate, constraint.Why(o)
	}
	if refusedBy = c.world.Take(o, p.Class); refusedBy == "" {
		return "", ""
	}
	switch key, short := c.world.Quota.Short(o.Charge()); {
	case refusedBy != fit.GateQuota || !short:
	case key == quota.Spot:
		c.noSpot = true
	case key != quota.Regional:
		c.tooLarge[key] = o.Size.VCPUs
	}
	return refusedBy, c.shortage(p, o)
}

// shortage says what quota or the network now lacks for one more such node, if anything.
func (c *cloud) shortage(p *pool, o *fit.Offering) string {
	if room, why := c.world.NodeRoom(p.Class); room == 0 {
		return why
	}
	if key, short := c.world.Quota.Short(o.Charge()); short {
		return c.world.Quota[key].String()
	}
	return ""
}
