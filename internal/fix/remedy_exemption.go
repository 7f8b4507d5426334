package fix

import (
	"slices"
	"strconv"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/survey"
)

var exemptPolicy = &Kind{
	Name: "exempt-policy",
	Description: "Prints the `az` command that exempts the resource group in which a request is denied, " +
		"for the governance team to approve.",
	OnlyIfNamed: true,
	propose:     proposeExemptions,
}

// maxExemptionName is the longest name that Azure allows an exemption.
const maxExemptionName = 64

func proposeExemptions(_ *fixer, a *attempt, p *survey.Pool) []Remedy {
	if a.unit.Cluster == nil {
		return nil
	}
	requests := exemptionRequests(p.Verdict, a.unit.Cluster)
	if len(requests) == 0 {
		return nil
	}
	exemptions := slices.Clone(a.unit.Estate.Policy.Exemptions)
	var commands, titles []string
	var denied []*fit.Match
	for _, request := range requests {
		exemptions = append(exemptions, request.granted())
		commands = append(commands, request.command())
		denied = append(denied, request.first)
		if title := strconv.Quote(request.assignment.Title()); !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return []Remedy{
		{
			Summary: "Ask your governance team to exempt " + nodepool.GroupsOf(
				denied,
			) + " from " + finding.List(
				titles,
				5,
			) + ".",
			Commands:      commands,
			afterCommands: withExemptions(exemptions),
		},
	}
}

// exemptionRequest is an assignment that denies nodes in one resource group.
type exemptionRequest struct {
	assignment *policy.Assignment
	scope      string
	// first is the first of its denials there.
	first *fit.Match
	// references name the policies that deny, if the assignment is of an initiative. The others in it stay in force.
	references []string
}

func exemptionRequests(v *fit.Verdict, cluster *aks.Cluster) []*exemptionRequest {
	var requests []*exemptionRequest
	for match := range denials(v) {
		assignment := match.Rule.Assignment
		if existsInAzure := assignment.ID != "" && !assignment.Trial; !existsInAzure {
			continue
		}
		scope := string(groupOf(match.Request, cluster))
		i := slices.IndexFunc(
			requests,
			func(r *exemptionRequest) bool { return r.assignment == assignment && r.scope == scope },
		)
		if i < 0 {
			i = len(requests)
			requests = append(requests, &exemptionRequest{assignment: assignment, scope: scope, first: match})
		}
		request := requests[i]
		if reference := match.Rule.Reference; reference != "" && !slices.Contains(request.references, reference) {
			request.references = append(request.references, reference)
		}
	}
	return requests
}

func groupOf(request *fit.Request, cluster *aks.Cluster) aks.ID {
	if request.InClusterGroup() {
		return aks.GroupID(cluster.ID.Subscription(), cluster.ID.Group())
	}
	return cluster.NodeGroupID()
}

func (r *exemptionRequest) command() string {
	name := "aks-nodes-" + r.assignment.Name
	words := []string{
		"az", "policy", "exemption", "create",
		"--name", name[:min(len(name), maxExemptionName)],
		"--scope", r.scope,
		"--policy-assignment", r.assignment.ID,
		"--exemption-category", "Waiver",
	}
	if len(r.references) > 0 {
		words = append(words, "--policy-definition-reference-ids")
		words = append(words, r.references...)
	}
	return finding.Command(words...)
}

// granted is the exemption that the command creates.
func (r *exemptionRequest) granted() *policy.Exemption {
	properties := doc.TextMap(map[string]string{"scope": r.scope, "policyAssignmentId": r.assignment.ID})
	if len(r.references) > 0 {
		properties = properties.With(doc.Texts(r.references...), "policyDefinitionReferenceIds")
	}
	exemption, _ := policy.ReadExemption(properties) // only an expiry can be unreadable
	return exemption
}

// withExemptions is the change in Azure after which these are all the exemptions.
func withExemptions(exemptions []*policy.Exemption) func(*estate.Estate) *estate.Estate {
	return func(e *estate.Estate) *estate.Estate {
		changed := *e
		changed.Policy.Exemptions = exemptions
		return &changed
	}
}
