package migrate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/migrate"
	"github.com/nodefit/nodefit/test/fixture"
)

func TestTheStepsAreThoseOfTheLauncher(t *testing.T) {
	u := unitOf(t, clusterWith(t))
	ofScaleSets := []string{
		"provider.launcher=scale-sets", "--launcher scale-sets", "az role definition create", "auto-repair",
		// Azure's list of provider operations has these names.
		`agentPools/read"`, `agentPools/write"`, `agentPools/delete"`, `agentPools/machines/read"`,
		`agentPools/deleteMachines/action"`, `agentPools/upgradeProfiles/read"`,
	}
	ofMachines := []string{"--launcher machines", "Azure Kubernetes Service Contributor Role", "preview"}
	for _, options := range []migrate.Options{toNodefit, toMachines} {
		steps := fmt.Sprint(fixture.Must(migrate.Plan(u, options))(t).Steps)
		for _, phrase := range slices.Concat(ofScaleSets, ofMachines) {
			if want := slices.Contains(ofMachines, phrase) == options.Machines; strings.Contains(steps, phrase) != want {
				t.Errorf("%+v: that the steps have %q should be %t", options, phrase, want)
			}
		}
	}
}

func TestWhatAKSDoesToAgentPoolsIsAConsequenceOfScaleSetsAlone(t *testing.T) {
	u := unitOf(t, clusterWith(t, "autoUpgradeProfile: {nodeOsUpgradeChannel: NodeImage}"))
	for options, want := range map[migrate.Options]migrate.Weight{toNodefit: migrate.Consequence, toMachines: "", toNAP: ""} {
		checked := fixture.Must(migrate.Check(u, options))(t)
		if checked.Obstacles["auto-upgrade"] != want || checked.Obstacles["auto-repair"] != want ||
			checked.Fails(finding.Error) {
			t.Errorf("%+v: got %v", options, checked.Findings)
		}
	}
}

func TestAConvertedSpotPoolDeclaresTheTaint(t *testing.T) {
	converted := fixture.Must(migrate.Convert(unitOf(t, clusterWith(t, withApps("scaleSetPriority: Spot"))), toNodefit))(t)
	key := converted.Manifests[0].At("spec.template.spec.taints[0].key").Str()
	if key != "kubernetes.azure.com/scalesetpriority" || converted.Fails(finding.Error) {
		t.Errorf("the taint is %q, and the findings are %v", key, converted.Findings)
	}
}

func TestTheLaunchersOwnPoolsAreNeitherConvertedNorDrained(t *testing.T) {
	u := unitOf(t, clusterWith(t, withApps("tags: {nodefit-shape: a}")))
	if ids := stepIDs(fixture.Must(migrate.Plan(u, toNodefit))(t)); slices.Contains(ids, "scale-down") {
		t.Errorf("got the steps %v", ids)
	}
	if name := fixture.Must(migrate.Convert(u, toNodefit))(t).Manifests[0].At("metadata.name").Str(); name != "general" {
		t.Errorf("it converts %s", name)
	}
}
