package sandbox

import (
	"regexp"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

const firstImageVersion = "202612.01.0"

// NodeImage is the image of Ubuntu pools and machines until a newer one is published.
const NodeImage = "AKSUbuntu-2404gen2containerd-" + firstImageVersion

// imageFamilies holds the families that the sandbox has, by osSKU. Azure has more, such as for FIPS and trusted launch.
var imageFamilies = []struct{ osSKU, amd64, arm64 string }{
	{osSKU: "Ubuntu2404", amd64: "AKSUbuntu-2404gen2containerd", arm64: "AKSUbuntu-2404gen2arm64containerd"},
	{osSKU: "Ubuntu2204", amd64: "AKSUbuntu-2204gen2containerd", arm64: "AKSUbuntu-2204gen2arm64containerd"},
	{osSKU: "AzureLinux", amd64: "AKSAzureLinux-V3gen2", arm64: "AKSAzureLinux-V3gen2arm64"},
}

// imageOf is the image that a new machine or pool gets.
func (s *Server) imageOf(osSKU string, size *vmsize.Size) string {
	chosen := imageFamilies[0]
	for _, family := range imageFamilies {
		if strings.HasPrefix(osSKU, family.osSKU) {
			chosen = family
		}
	}
	if size.Arm {
		return chosen.arm64 + "-" + s.imageVersion
	}
	return chosen.amd64 + "-" + s.imageVersion
}

// listImages gives only the newest version of each family, as Azure does.
func (s *Server) listImages(r request) *reply {
	var images []*doc.Node
	for _, family := range imageFamilies {
		for _, name := range []string{family.amd64, family.arm64} {
			system, sku, _ := strings.Cut(name, "-")
			image := map[string]string{
				"os":       system,
				"sku":      sku,
				"version":  s.imageVersion,
				"fullName": name + "-" + s.imageVersion,
			}
			images = append(images, doc.TextMap(image))
		}
	}
	return s.list(r, images)
}

var imageVersionForm = regexp.MustCompile(`^\d{6}\.\d{2}\.\d+$`)

func (s *Server) publishImage(r request) *reply {
	version := r.PathValue("version")
	if !imageVersionForm.MatchString(version) {
		return badRequest("InvalidParameter", "'%s' is not a version such as %s.", version, firstImageVersion)
	}
	s.imageVersion = version
	return ok(nil)
}
