package machines

import (
	"crypto/sha256"
	"fmt"
	"strings"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// machineName fits Azure's 34 characters. It must never change, because it is how a NodeClaim's machine is found again.
func machineName(claim string) string {
	start := claim[:min(len(claim), 25)]
	start = strings.ReplaceAll(start, ".", "-")
	start = strings.TrimRight(start, "-")
	digest := sha256.Sum256([]byte(claim))
	return fmt.Sprintf("%s-%x", start, digest[:4])
}

func taggedClaim(machine *sdk.Machine) string {
	return aksapi.Value(aksapi.Value(machine.Properties).Tags[launcher.TagClaim])
}

// claimOf gives the NodeClaim that a machine was made for, or "" where its name and its tag disagree.
func claimOf(machine *sdk.Machine) string {
	claim := taggedClaim(machine)
	if aksapi.Value(machine.Name) != machineName(claim) {
		return ""
	}
	return claim
}

// providerID is the ID that a VM's Node has: Kubernetes spells the resource group in lower case.
func providerID(vm aks.ID) string {
	if vm == "" {
		return ""
	}
	steps := strings.Split(string(vm), "/")
	for i := 1; i < len(steps); i++ {
		if strings.EqualFold(steps[i-1], "resourceGroups") {
			steps[i] = strings.ToLower(steps[i])
			break
		}
	}
	return "azure://" + strings.Join(steps, "/")
}

// Made implements launcher.Launcher. AKS names a VM aks-POOL-MACHINE- and a suffix of its own choice.
func (l *Launcher) Made(claim, providerID string) bool {
	if providerID == "azure://" { // the first release wrote this for a machine that had no VM yet
		return true
	}
	vm := l.nodeGroup + "/providers/Microsoft.Compute/virtualMachines/aks-" + Pool + "-"
	start := "azure://" + string(vm) + machineName(claim) + "-"
	return strings.HasPrefix(strings.ToLower(providerID), strings.ToLower(start))
}
