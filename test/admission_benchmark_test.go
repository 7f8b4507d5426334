package test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

const (
	benchmarkPolicies = 500
	appliesPerCase    = 400
	// neighbours is how many pools the cluster has beside those that are applied, and sharers how many of them use one class.
	neighbours = 20
	sharers    = 5
)

// BenchmarkAdmission times server-side applies to a real API server, in turn with the webhook and without. The mode is
// warn, which works out all that deny does and then lets the write be stored, so both sides pay for etcd.
func BenchmarkAdmission(b *testing.B) {
	seed := slices.Concat(
		fixture.Example(b, "invisible-policy"),
		assignedBuiltIns(b, benchmarkPolicies-1),
		[]input.File{fixture.EastUS(b, "eastus"), fixture.Usage(map[string][2]int{"cores": {24, 5000}})},
	)
	s := newWebhookStage(b, sandbox.Options{Time: 1}, "watchOnly.enabled=true,admission.mode=warn", seed...)
	s.redirectToLoopback()
	s.patchConfiguration(`[{"op": "add", "path": "/webhooks/0/objectSelector",
		"value": {"matchExpressions": [{"key": "unseen", "operator": "DoesNotExist"}]}}]`)
	s.untilJudgedBy(s.startWebhook())
	for i := range neighbours {
		name := fmt.Sprintf("n%d", i)
		class := name
		if i < sharers {
			class = "shared"
		}
		s.apply(benchmarkClass(class, 64), benchmarkPool(name, class, 100, true))
	}
	s.apply(benchmarkClass("app", 128), benchmarkPool("app", "app", 100, true))

	// Each apply changes the object. Every disk size is new, so policy's answers are not remembered from an earlier one.
	for _, c := range []struct {
		name string
		file func(i int) input.File
	}{
		{"pool", func(i int) input.File { return benchmarkPool("app", "app", 101+i, true) }},
		{"pool-gaining-an-error", func(i int) input.File { return benchmarkPool("app", "app", 1001+i, i%2 == 0) }},
		{"class-with-error", func(i int) input.File { return benchmarkClass("app", 129+i) }},
		{"class-of-5-pools", func(i int) input.File { return benchmarkClass("shared", 700+i) }},
	} {
		with, without := s.timeApplies(c.file)
		b.ReportMetric(percentile(with, 50), c.name+"-p50-ms")
		b.ReportMetric(percentile(with, 99), c.name+"-p99-ms")
		b.ReportMetric(percentile(without, 50), c.name+"-alone-p50-ms")
		b.ReportMetric(percentile(without, 99), c.name+"-alone-p99-ms")
	}
}

// twinOf gives a pool or class other names, and the label that hides it from the webhook.
var twinOf = strings.NewReplacer("{name: ", "{labels: {unseen: x}, name: twin-", "Class, name: ", "Class, name: twin-")

// timeApplies applies each file and its twin.
func (s *webhookStage) timeApplies(file func(i int) input.File) (with, without []time.Duration) {
	const judged = `nodefit_admission_reviews_total\{dry_run="false",outcome="(?:accepted|would_deny)"`
	before := s.metric(judged)
	timeApply := func(file input.File) time.Duration {
		began := time.Now()
		fixture.NoError(s.tb, s.Apply(s.tb.Context(), file.Data))
		return time.Since(began)
	}
	for i := range appliesPerCase {
		with = append(with, timeApply(file(i)))
		without = append(without, timeApply(fixture.Text("twin.yaml", "%s", twinOf.Replace(string(file(i).Data)))))
	}
	if count := s.metric(judged) - before; count != appliesPerCase {
		s.tb.Fatalf("the webhook has judged %d of %d applies", count, appliesPerCase)
	}
	return with, without
}

// percentile is in milliseconds, by the nearest rank.
func percentile(times []time.Duration, percent int) float64 {
	rank := (len(times)*percent + 99) / 100
	return float64(slices.Sorted(slices.Values(times))[rank-1]) / float64(time.Millisecond)
}

const benchmarkPoolYAML = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: %s}
spec:
  limits: {cpu: %d}
  template:
    spec:
      nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass, name: %s}
      requirements: [%s]
`

// benchmarkPool is of the families D and E. The example's policy denies it unless it keeps to large local disks.
func benchmarkPool(name, class string, vCPUs int, largeDisks bool) input.File {
	requirements := fixture.Require("sku-family", "In", "D", "E")
	if largeDisks {
		requirements += fixture.Require("sku-storage-ephemeralos-maxsize", "Gt", "137")
	}
	return fixture.Text("pool.yaml", benchmarkPoolYAML, name, vCPUs, class, requirements)
}

func benchmarkClass(name string, diskGiB int) input.File {
	const class = "apiVersion: karpenter.azure.com/v1beta1\nkind: AKSNodeClass\nmetadata: {name: %s}\nspec: {osDiskSizeGB: %d}"
	return fixture.Text("class.yaml", class, name, diskGiB)
}

// assignedBuiltIns gives built-in definitions that need no parameter, with an assignment of each: all that speak of virtual
// machines, disks or network interfaces, and then others.
func assignedBuiltIns(b *testing.B, count int) []input.File {
	onNodes := regexp.MustCompile(`(?i)"Microsoft.(Compute/(virtualMachines|disks)|Network/networkInterfaces)"`)
	var near, far []input.File
	for _, file := range fixture.BuiltInPolicy(b) {
		definition := fixture.Must(policy.ReadDefinition(fixture.Must(file.Documents())(b)[0]))(b)
		switch {
		case definition.Initiative || len(definition.Required()) > 0:
		case onNodes.Match(file.Data):
			near = append(near, file, assignmentOf(definition))
		default:
			far = append(far, file, assignmentOf(definition))
		}
	}
	b.ReportMetric(float64(min(len(near)/2, count)), "policies-on-nodes")
	return slices.Concat(near, far)[:2*count]
}

func assignmentOf(definition *policy.Definition) input.File {
	const scope = "/subscriptions/00000000-0000-0000-0000-000000000001"
	assignment := doc.TextMap(map[string]string{
		"id":                 scope + "/providers/Microsoft.Authorization/policyAssignments/" + definition.Name,
		"name":               definition.Name,
		"type":               "Microsoft.Authorization/policyAssignments",
		"scope":              scope,
		"policyDefinitionId": definition.ID,
	})
	return input.File{Name: definition.Name + "-assignment.json", Data: assignment.JSON()}
}
