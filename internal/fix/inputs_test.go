package fix

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/test/fixture"
)

var (
	inEastUS = fit.Options{Region: "eastus"}
	onDemand = fixture.Require("karpenter.sh/capacity-type", "In", "on-demand")
)

func inZones(zones ...string) string {
	return fixture.Require("topology.kubernetes.io/zone", "In", zones...)
}

func ofSeries(series ...string) string { return fixture.Require("sku-series", "In", series...) }

// exampleFile reads one file of one of the repository's examples.
func exampleFile(t *testing.T, example, name string) input.File {
	path := filepath.Join(fixture.Root(), "examples", example, name)
	return input.File{Name: name, Data: fixture.Must(os.ReadFile(path))(t)}
}

// denying writes a policy that denies the virtual machines that meet a condition, and its assignment.
func denying(condition string) input.File {
	return fixture.Text("policy.json", `[{"name": "baseline", "policyDefinitionId": "rule"},
		{"name": "rule", "policyRule": {"then": {"effect": "deny"},
		"if": {"allOf": [{"field": "type", "like": "*/virtualMachines"}, %s]}}}]`, condition)
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	fixture.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	fixture.NoError(t, os.WriteFile(path, content, 0o600))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	return string(fixture.Must(os.ReadFile(path))(t))
}

// fixPool runs fix on a pool in a file, writes the changes, and gives the file's new text.
func fixPool(t *testing.T, o Options, pool input.File, others ...input.File) (*Result, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), pool.Name)
	writeFile(t, path, pool.Data)
	o.Region = inEastUS.Region
	r := fixture.Must(Run(t.Context(), fixture.Load(t, path, others...), o))(t)
	fixture.NoError(t, r.Write())
	return r, readFile(t, path)
}

func chosenNames(r *Result) string {
	var names []string
	for _, remedy := range r.Remedies {
		if remedy.Chosen {
			names = append(names, remedy.Name)
		}
	}
	return strings.Join(names, " ")
}

func hasFinding(r *Result, rule, words string) bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool {
		return f.Rule == rule && strings.Contains(fmt.Sprint(f.Message, " ", f.Remedy), words)
	})
}
