package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/unit"
)

// Runbook is the report of migrate plan.
type Runbook struct {
	*Checked
	// Choices compares the targets.
	Choices []Choice `json:"targets"`
	// Recommendation says which target suits most clusters.
	Recommendation string `json:"recommendation"`
	// Steps lists what is left to do, in order, and is empty where a new cluster is needed.
	Steps []Step `json:"steps"`
}

// Step is one thing for the user to do.
type Step struct {
	// ID names the kind of step, and repeats where several pools need it.
	ID string `json:"id"`
	// Title says what the step does.
	Title string `json:"title"`
	// Command is the step's commands as one line for a shell.
	Command string `json:"command"`
	// Lines are the step's commands.
	Lines []string `json:"-"`
	// Disruptive is true where workloads may notice the step.
	Disruptive bool `json:"disruptive"`
	// Reversible is true where the step can be undone.
	Reversible bool `json:"reversible"`
	// Effect says what the step disrupts.
	Effect string `json:"effect"`
	// Note says what else to know before the step, if anything.
	Note string `json:"note,omitempty"`
	// Verify is a command that shows whether the step worked.
	Verify string `json:"verify"`
	// Probes is set where Verify prints true once the step is done, and keeps doing so. Any other step is safe to repeat.
	Probes bool `json:"-"`
}

// Choice is one target in the comparison.
type Choice struct {
	// Target is nap, self-hosted or nodefit.
	Target Target `json:"target"`
	// Good says what speaks for the target.
	Good string `json:"good"`
	// Price says what speaks against it.
	Price string `json:"price"`
}

var choices = []Choice{
	{
		Target: NAP,
		Good:   "AKS runs and supports it",
		Price:  "learns of policy and the regional quota only by failing",
	},
	{
		Target: SelfHosted,
		Good:   "you choose its version and read its logs",
		Price:  "you run it, and rotate a bootstrap token",
	},
	{
		Target: Nodefit,
		Good:   "asks policy and quota before it launches",
		Price:  "you run it; run only against a sandbox so far",
	},
}

const recommendation = "Choose NAP, and run nodefit check on its NodePools. " +
	"Host a provider only if you must pin its version, or launches keep being refused."

// Plan gives the steps that this cluster needs and no others, in an order that Azure accepts.
func Plan(u *unit.Unit, options Options) (*Runbook, error) {
	checked, err := Check(u, options)
	if err != nil {
		return nil, err
	}
	runbook := &Runbook{Checked: checked, Choices: choices, Recommendation: recommendation, Steps: []Step{}}
	if checked.NeedsNewCluster {
		return runbook, nil
	}
	runbook.Steps = append(runbook.Steps, checked.subject.steps()...)
	for i := range runbook.Steps {
		runbook.Steps[i].complete()
	}
	return runbook, nil
}

// steps is the order of the move. Each part gives no step where the cluster does not need it.
func (s *subject) steps() []Step {
	move := slices.Concat(
		s.convertPools(), // first, because turning the autoscaler off erases the maximums that it reads
		s.deleteWindowsPools(),
		s.upgradeKubernetes(),
		s.leaveAvailabilitySets(),
		s.upgradeLoadBalancer(),
		s.changeBackendPoolType(),
		s.changeClusterIdentity(),
		s.turnWorkloadIdentityOn(),
		s.prepareProviderIdentity(),
		s.turnNAPOff(),
		s.removePolicyEngine(),
		s.moveToOverlay(),
		s.moveToCilium(),
		s.buildBridge(),
		s.turnAutoscalerOff(), // late, because nothing adds nodes from here until the NodePools exist
		s.turnNAPOn(),
		s.installProvider(),
		s.restoreNodePools(),
		s.applyNodePools(),
		s.scaleOldPoolsDown(),
	)
	if len(move) == 0 {
		return s.upgradeAz()
	}
	return slices.Concat(s.upgradeAz(), s.checkPrerequisites(), move)
}

// complete fills in the fields that follow from the others.
func (step *Step) complete() {
	step.Command = strings.Join(step.Lines, " && ")
	step.Disruptive = step.Effect != ""
	step.Effect = cmp.Or(step.Effect, "nothing")
}
