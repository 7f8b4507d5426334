package scalesets

import (
	"context"
	"fmt"
	"maps"

	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// Images implements launcher.Launcher. The region's list of images is a preview, so it asks one pool of each family.
func (l *Launcher) Images(ctx context.Context) (launcher.Images, error) {
	if err := l.awaitStart(ctx); err != nil {
		return nil, err
	}
	l.mu.Lock()
	known := l.listing
	images := launcher.Images{}
	maps.Copy(images, l.images)
	l.mu.Unlock()
	if !known.hasSucceeded {
		return nil, known.fault
	}
	for _, pool := range known.samples {
		image, err := l.azure.newestImage(ctx, pool)
		switch {
		case aksapi.IsAbsent(err): // the pool has just been removed
		case err != nil:
			return nil, fmt.Errorf("reading the newest node image for the agent pool %s: %w", pool, err)
		case image != "":
			images[launcher.Family(image)] = image
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.images = images
	return images, nil
}
