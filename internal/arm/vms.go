package arm

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
)

// VM is a virtual machine that is not part of a scale set, as Karpenter's nodes are.
type VM struct {
	ID   aks.ID
	Size string
	Spot bool
	Tags map[string]string
}

// VMs lists those in a cluster's node resource group.
func (c *Client) VMs(ctx context.Context, cluster *aks.Cluster) ([]VM, error) {
	listed, err := c.List(ctx, Path(cluster.NodeGroupID()+"/providers/Microsoft.Compute/virtualMachines", computeVersion))
	if err != nil && StatusOf(err) != http.StatusNotFound { // a new cluster's group may not exist yet
		return nil, fmt.Errorf("cannot list the VMs in %s: %w", cluster.NodeResourceGroup, err)
	}
	vms := make([]VM, len(listed))
	for i, vm := range listed {
		vms[i] = VM{
			ID:   aks.ID(vm.Get("id").Str()),
			Size: vm.Prop("hardwareProfile", "vmSize").Str(),
			Spot: strings.EqualFold(vm.Prop("priority").Str(), "Spot"),
			Tags: vm.Get("tags").StrMap(),
		}
	}
	return vms, nil
}
