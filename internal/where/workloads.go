package where

import (
	"context"
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

// tryWorkloads plans the workloads, on the agent pools' nodes and then on new ones. It reports whether they have a pod.
func (m *Manifests) tryWorkloads(
	ctx context.Context,
	t *trial,
	surveyed *survey.Survey,
	agentPools []placedPool,
) (bool, error) {
	objects := surveyed.Unit.AllObjects()
	for i, pool := range agentPools {
		nodes, err := pool.nodes(i)
		if err != nil {
			return false, err
		}
		objects = append(objects, nodes...)
	}
	u, err := surveyed.Unit.WithOnly(objects)
	if err != nil {
		return false, err
	}
	known := u.Estate
	options := plan.Options{Options: t.options, Scales: m.scales, Autoscale: m.autoscale}
	var planned *plan.Result
	for _, ledger := range ledgersToTry(t.room.Quota()) {
		u.Estate = known.WithQuota(t.region.Location, ledger)
		planned, err = plan.Run(ctx, u, options)
		if err != nil {
			return false, err
		}
		if isWhole(planned) {
			break
		}
	}
	t.keepOfPlan(planned)
	if planned.Pods == 0 {
		return false, nil
	}
	if isWhole(planned) {
		t.launchPlanned(planned, surveyed)
	} else {
		t.refusePending(planned)
	}
	return true, nil
}

// ledgersToTry lists the quota as it is, then without the regional total, and then none at all. The first under which
// every pod gets a node shows what to ask for.
func ledgersToTry(given quota.Ledger) []quota.Ledger {
	if len(given) == 0 {
		return []quota.Ledger{given}
	}
	withoutRegional := given.Clone()
	delete(withoutRegional, quota.Regional)
	granted := quota.Ledger{} // a family that the subscription has some of is the likeliest to be raised
	for key, entry := range withoutRegional {
		if entry.Limit == 0 || key == quota.Spot {
			granted[key] = entry
		}
	}
	return []quota.Ledger{given, withoutRegional, granted, {}}
}

// isWhole reports whether every pod has a node, and every static pool its replicas.
func isWhole(planned *plan.Result) bool {
	isShort := func(pool *survey.Pool) bool { return pool.Unpaid > 0 }
	return len(planned.Pending) == 0 && !slices.ContainsFunc(planned.Survey.Pools, isShort)
}

// leavesPodsOut names the findings of a plan that mean that it has not seen every pod.
var leavesPodsOut = []string{"workload-left-out", "kind-not-listed"}

func (t *trial) keepOfPlan(planned *plan.Result) {
	pending := planned.PendingFindings()
	for _, f := range planned.Findings {
		if slices.Contains(pending, f) {
			continue
		}
		if f.Rule == "no-pods" {
			f.Severity = finding.Warning
			f.Message += " The NodePools are counted at their limits instead."
		}
		t.keep(f)
		if slices.Contains(leavesPodsOut, f.Rule) {
			t.Doubts = appendNew(t.Doubts, "The pods of some workloads are not counted.")
		}
	}
}

// launchPlanned counts the planned nodes, by pool, size and capacity type.
func (t *trial) launchPlanned(planned *plan.Result, surveyed *survey.Survey) {
	type kind struct{ pool, size, capacityType string }
	var kinds []kind
	byKind := map[kind][]plan.Node{}
	for _, node := range planned.Nodes {
		k := kind{pool: node.NodePool, size: node.Size, capacityType: node.CapacityType}
		kinds = appendNew(kinds, k)
		byKind[k] = append(byKind[k], node)
	}
	for _, k := range kinds {
		nodes := byKind[k]
		offerings := slices.DeleteFunc(slices.Clone(t.site.Size(k.size).Offerings), func(o *fit.Offering) bool {
			return !slices.ContainsFunc(
				nodes,
				func(n plan.Node) bool { return n.Zone == o.ZoneLabel && n.CapacityType == o.CapacityType() },
			)
		})
		group := t.launch(k.pool, choicesOf(offerings)[0], len(nodes))
		if group.PricePerHour != nil {
			group.PricePerHour = nodes[0].PricePerHour // a NodeOverlay may have adjusted it
		}
		for _, offering := range offerings {
			t.doubtPolicyOn(surveyed.Pool(k.pool).Verdict, offering)
		}
	}
}

// refusePending names what keeps pods Pending in a plan that no quota has limited.
func (t *trial) refusePending(planned *plan.Result) {
	var gates []fit.Gate
	for _, refused := range planned.RefusedLaunches {
		gates = appendNew(gates, refused.Gate)
	}
	for _, pool := range planned.Survey.Judged() {
		if pool.Unpaid > 0 {
			t.refuse(pool.StoppedBy, fmt.Sprintf("%s has no room for %s", pool.Title(), finding.Count(pool.Unpaid, "replica")))
		}
		if planned.Blocks(pool.Name(), plan.AtLimits, plan.StaticPoolFull) {
			gates = appendNew(gates, fit.GateLimits)
		}
		if planned.Blocks(pool.Name(), plan.NoAddresses) {
			gates = appendNew(gates, fit.GateSubnet)
		}
		if planned.Blocks(pool.Name(), plan.LaunchRefused) {
			gates = appendNew(gates, gatesAtLaunch(pool.Verdict)...)
		}
	}
	if len(gates) == 0 {
		gates = []fit.Gate{fit.GateRequirements}
	}
	for _, pending := range planned.Pending {
		reason := fmt.Sprintf(
			"%s would have %s Pending. %s",
			pending.Workload,
			finding.Count(pending.Pods, "pod"),
			pending.Reason,
		)
		for _, gate := range gates {
			t.refuse(gate, reason)
		}
	}
}

// gatesAtLaunch lists those of policy and the OS disk that refuse an offering with nothing else against it.
func gatesAtLaunch(verdict *fit.Verdict) []fit.Gate {
	return slices.DeleteFunc([]fit.Gate{fit.GateOSDisk, fit.GatePolicy}, func(gate fit.Gate) bool {
		isOnlyRefusedByIt := func(o *fit.Offering) bool {
			return !verdict.Usable(o) && verdict.Ignoring(verdict.ConstraintsOf(gate))(o)
		}
		return len(verdict.Sizes(isOnlyRefusedByIt)) == 0
	})
}
