package launcher

import (
	"strings"

	"github.com/nodefit/nodefit/internal/policy"
)

// Images holds the newest node image of each family, by the family.
type Images map[string]string

// Family is an image's name without its version.
func Family(image string) string { return image[:max(strings.LastIndexByte(image, '-'), 0)] }

// Version is the end of an image's name, which is the date of its release, as in 202510.03.0.
func Version(image string) string { return image[strings.LastIndexByte(image, '-')+1:] }

// Newer gives the newest image of an image's family, if that is another and later one.
func (i Images) Newer(image string) (newest string, found bool) {
	newest = i[Family(image)]
	return newest, newest != "" && policy.CompareVersions(Version(newest), Version(image)) > 0
}

// Since gives an image of an image's family that has come out after some version was the latest of all. One that was out
// before does not count: the machine got an older one even so, and would only be replaced by its like.
func (i Images) Since(image, latestThen string) (newest string, found bool) {
	newest, found = i.Newer(image)
	if !found || latestThen == "" {
		return "", false
	}
	return newest, policy.CompareVersions(Version(newest), latestThen) > 0
}

// IsBehind reports whether a node's version of Kubernetes is older than its cluster's. An unknown one is not.
func IsBehind(node, cluster string) bool {
	if node == "" || cluster == "" {
		return false
	}
	if strings.HasPrefix(cluster+".", node+".") { // the node may name only a minor version
		return false
	}
	// A node seems ahead where the reading of the cluster is older than it, or lacks the patch.
	return policy.CompareVersions(cluster, node) > 0
}

// LatestVersion is the highest version of any family, or empty where no image is known.
func (i Images) LatestVersion() string {
	latest := ""
	for _, image := range i {
		if latest == "" || policy.CompareVersions(Version(image), latest) > 0 {
			latest = Version(image)
		}
	}
	return latest
}
