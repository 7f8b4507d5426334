package check

import (
	"fmt"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// sizeNames names the first few sizes and counts the rest.
func sizeNames(sizes []*fit.Size) string {
	names := make([]string, len(sizes))
	for i, s := range sizes {
		names[i] = vmsize.Short(s.Name)
	}
	return finding.List(names, 3)
}

func someSizes(sizes []*fit.Size) string {
	if len(sizes) <= 4 {
		return sizeNames(sizes)
	}
	return fmt.Sprintf("%d sizes (%s)", len(sizes), sizeNames(sizes))
}

func ephemeralOnly(v *fit.Verdict) string {
	return fmt.Sprintf("Add the requirement %s Gt %d", labels.EphemeralOSMaxSize, fit.EphemeralThreshold(v.Class.OSDiskGiB(), v.Class.TrustedLaunch()))
}
