package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

// alias is a row of Azure's recorded aliases.
type alias struct{ resourceType, name, path string }

func recordedAliases(t *testing.T) []alias {
	lines := slices.Collect(strings.Lines(string(fixture.File(t, "policy/aliases.tsv").Data)))
	var aliases []alias
	for _, line := range lines[1:] {
		columns := strings.Fields(line)
		aliases = append(aliases, alias{resourceType: columns[0], name: columns[1], path: columns[2]})
	}
	if len(aliases) != 2422 {
		t.Fatalf("the recording has %d aliases", len(aliases))
	}
	return aliases
}

// denyIf evaluates one rule on a resource of the alias's type.
func (a alias) denyIf(t *testing.T, condition string, resource *doc.Node) policy.Result {
	const assignAll = true
	library := checktest.Unit(t, checktest.Definition("d", "deny", condition)).Estate.Policy
	engine := policy.NewEngine(&library, policy.Scope{}, assignAll)
	return engine.Evaluate(policy.Target{Type: a.resourceType, Indexed: true}, resource)[0]
}

// Each alias must find a value that stands at its recorded path and nowhere else.
func TestEveryRecordedAliasResolves(t *testing.T) {
	for _, a := range recordedAliases(t) {
		condition := fmt.Sprintf(`{"value": "[string(field('%s'))]", "contains": "here"}`, a.name)
		if result := a.denyIf(t, condition, nest(doc.Text("here"), a.path)); result.Outcome != policy.Denied {
			t.Errorf("%s does not reach %s: %s", a.name, a.path, result.Because())
		}
	}
}

// nest makes a resource that has nothing but one value, at a path such as "a.b[*].c".
func nest(value *doc.Node, path string) *doc.Node {
	steps := strings.Split(strings.ReplaceAll(path, "[*]", ".[*]"), ".")
	for _, step := range slices.Backward(steps) {
		if step == "[*]" {
			value = doc.List(value)
		} else {
			value = doc.Of(doc.Members{step: value})
		}
	}
	return value
}

// No recorded alias of a resource that a node is made of is beyond the engine.
func TestAliasesOfANodeAreModelled(t *testing.T) {
	verdict := checktest.Survey(t, fit.Options{}, checktest.Pool(), checktest.Cluster{}.File()).Pools[0].Verdict
	node := verdict.Node(verdict.Site.Sizes[0].Offerings[0])
	tried := map[string]int{}
	requests := slices.Concat(fit.Requests, fit.PoolRequests)
	for _, a := range recordedAliases(t) {
		for _, request := range requests {
			if request.Type != a.resourceType {
				continue
			}
			tried[request.Type]++
			result := a.denyIf(t, fmt.Sprintf(`{"field": %q, "exists": true}`, a.name), request.Build(node))
			if strings.Contains(result.Reason, "cannot resolve") {
				t.Error(result.Reason)
			}
		}
	}
	for _, request := range requests {
		if tried[request.Type] == 0 {
			t.Errorf("no alias is of the %s, so nothing is shown", request.Noun)
		}
	}
}
