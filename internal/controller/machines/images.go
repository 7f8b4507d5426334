package machines

import (
	"context"
	"fmt"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// Images implements launcher.Launcher. It asks the region, because a pool of machines has no image of its own.
func (l *Launcher) Images(ctx context.Context) (launcher.Images, error) {
	provider := aks.ID("/subscriptions/" + l.pool.Subscription() + "/providers/Microsoft.ContainerService")
	versions := provider.Child("locations", l.region) + "/nodeImageVersions"
	listed, err := arm.ListAs[sdk.NodeImageVersion](ctx, l.client, link(versions))
	if err != nil {
		return nil, fmt.Errorf("listing the node images of %s: %w", l.region, err)
	}
	return newestImages(listed), nil
}

func newestImages(listed []*sdk.NodeImageVersion) launcher.Images {
	images := launcher.Images{}
	for _, image := range listed {
		system := aksapi.Value(image.OS)
		if system != "AKSUbuntu" && system != "AKSAzureLinux" {
			continue
		}
		name := aksapi.Value(image.FullName)
		_, superseded := images.Newer(name)
		if !superseded {
			images[launcher.Family(name)] = name
		}
	}
	return images
}
