package check

import (
	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/survey"
)

// Result is the report of check.
type Result struct {
	finding.Summary
	// Region is empty where the units are in several.
	Region string `json:"region"`
	// Provider is the provider that is predicted: nap or nodefit.
	Provider string `json:"provider"`
	// Launcher is the launcher of nodefit's provider: machines or scale-sets. It is absent for NAP.
	Launcher string `json:"launcher,omitempty"`
	// Reference is true where sizes come from the built-in catalogue, because no listing was given.
	Reference bool `json:"referenceCatalogue"`
	// NodePools says what each NodePool can launch.
	NodePools []PoolResult `json:"nodePools"`
	// AgentPools counts the agent pools that went through the preflight.
	AgentPools int `json:"agentPools"`
	// AgentPoolChanges lists the agent pools that went through the preflight.
	AgentPoolChanges []agentpool.Row `json:"agentPoolChanges"`
	// Skipped counts the documents that nodefit has no use for, by kind.
	Skipped map[string]int `json:"skipped"`
	// Units lists the units, where there are several.
	Units []UnitResult `json:"units,omitempty"`

	Survey *survey.Survey `json:"-"`

	preflight *agentpool.Result
}

// UnitResult is what a report on several units says of one.
type UnitResult struct {
	// Name is the unit's folder or file, or the name that the configuration gives it.
	Name string `json:"name"`
	// Cluster is empty where the unit has none among the inputs.
	Cluster string `json:"cluster"`
	// Region is the region that it is checked against.
	Region string `json:"region"`
	// Reference is true where its sizes come from the built-in catalogue.
	Reference bool `json:"referenceCatalogue"`
	// NotChecked lists the gates that have no data for it.
	NotChecked []string `json:"notChecked"`
	// AgentPools counts its agent pools.
	AgentPools int `json:"agentPools"`

	// Result is nil where the unit could not be judged.
	Result *Result `json:"-"`
}

// PoolResult is what one NodePool can launch. A size is in both lists if only some of its offerings are traps.
type PoolResult struct {
	// Name is the NodePool's name.
	Name string `json:"name"`
	// Unit is the unit that it is in, where there are several.
	Unit string `json:"unit,omitempty"`
	// Funnel is what is left after each gate.
	Funnel []fit.Row `json:"funnel"`
	// UsableSizes lists the sizes with an offering that passes every gate.
	UsableSizes []string `json:"usableSizes"`
	// TrapSizes lists the sizes with an offering that the provider may pick and Azure would refuse.
	TrapSizes []string `json:"trapSizes"`
	// Headroom is how many more vCPUs quota can pay for.
	Headroom Headroom `json:"headroomVCPUs"`

	Pool *survey.Pool `json:"-"`
}

// Headroom is how many more vCPUs quota can pay for, and nil where that is unknown.
type Headroom struct {
	// OnDemand is that for on-demand nodes, if it is known.
	OnDemand *int `json:"onDemand"`
	// Spot is that for Spot nodes, if it is known.
	Spot *int `json:"spot"`
}

// Assignments lists the policy assignments that the units were checked against.
func (r *Result) Assignments() []*policy.Assignment {
	if r.Survey != nil {
		return r.Survey.Unit.Estate.Policy.Assignments
	}
	var all []*policy.Assignment
	for _, row := range r.Units {
		if row.Result != nil {
			all = append(all, row.Result.Assignments()...)
		}
	}
	return all
}

func poolResults(pools []*survey.Pool) []PoolResult {
	results := make([]PoolResult, len(pools))
	for i, pool := range pools {
		results[i] = poolResult(pool)
	}
	return results
}

func poolResult(pool *survey.Pool) PoolResult {
	verdict := pool.Verdict
	if verdict == nil { // the lists are never null in JSON
		return PoolResult{Name: pool.Name(), Funnel: []fit.Row{}, UsableSizes: []string{}, TrapSizes: []string{}, Pool: pool}
	}
	onDemand, spot := verdict.Headroom()
	return PoolResult{
		Name:        pool.Name(),
		Funnel:      verdict.Funnel(),
		UsableSizes: fit.Names(verdict.Sizes(verdict.Usable)),
		TrapSizes:   fit.Names(verdict.Sizes(verdict.Trap)),
		Headroom:    Headroom{OnDemand: onDemand.VCPUs(), Spot: spot.VCPUs()},
		Pool:        pool,
	}
}
