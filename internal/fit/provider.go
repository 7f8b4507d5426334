package fit

import (
	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Provider is how one Karpenter provider behaves. Everything in which they differ is here.
type Provider struct {
	Name string
	// Title is its name in a sentence.
	Title string
	// Foresees is true for a provider that asks every gate before it launches, and so has no traps.
	Foresees bool
	// UsesMachinesAPI is true for a provider that has AKS make the VM, and does not make it itself.
	UsesMachinesAPI bool
	// UsesPools is true for a provider that scales ordinary agent pools, one for each shape of node.
	UsesPools bool
	// Launcher names how nodefit's controller makes nodes. It is empty for NAP.
	Launcher string
	// Packs is true for a provider that chooses a batch's nodes itself, and does not leave that to Karpenter.
	Packs bool
	// OSDisk is the disk that it asks Azure for.
	OSDisk func(*vmsize.Size, *v1beta1.AKSNodeClass) OSDisk
	// Memory is what it expects of a node's memory.
	Memory func(size *vmsize.Size, maxPods int) Memory
}

// NAP is Microsoft's provider at commit 352646f, quirks included.
var NAP = &Provider{
	Name:   "nap",
	Title:  "NAP",
	OSDisk: napOSDisk,
	Memory: napMemory,
}

// Nodefit is nodefit's controller with its default launcher.
var Nodefit = &Provider{
	Name:            "nodefit",
	Title:           "nodefit",
	Foresees:        true,
	UsesMachinesAPI: true,
	Launcher:        "machines",
	Packs:           true,
	OSDisk:          nodefitOSDisk,
	Memory:          aksMemory,
}

// ScaleSets is nodefit's controller with the launcher that needs no preview.
var ScaleSets = &Provider{
	Name:      Nodefit.Name,
	Title:     Nodefit.Title,
	Foresees:  true,
	UsesPools: true,
	Launcher:  "scale-sets",
	Packs:     true,
	OSDisk:    nodefitOSDisk,
	Memory:    aksMemory,
}

// Launchers lists nodefit's controller with each launcher, the default first.
var Launchers = []*Provider{Nodefit, ScaleSets}

// WithLauncher is nodefit's controller with the launcher of a name, or nil if there is none.
func WithLauncher(name string) *Provider {
	for _, provider := range Launchers {
		if provider.Launcher == name {
			return provider
		}
	}
	return nil
}

// requests lists what the provider's launch has Azure create.
func (p *Provider) requests() []*Request {
	if p.UsesPools {
		return PoolRequests
	}
	return Requests
}

// Providers lists both, the default first.
var Providers = []*Provider{NAP, Nodefit}

// napPlacement is the one local disk that NAP looks at, and its size in decimal GB.
func napPlacement(s *vmsize.Size) (placement vmsize.Placement, decimalGB int) {
	for _, p := range [...]vmsize.Placement{vmsize.NVMeDisk, vmsize.CacheDisk, vmsize.ResourceDisk} {
		if bytes := s.LocalBytes(p); s.Ephemeral && bytes > 0 {
			return p, int(bytes / vmsize.DecimalGB)
		}
	}
	return "", 0
}

func napOSDisk(s *vmsize.Size, class *v1beta1.AKSNodeClass) OSDisk {
	placement, decimalGB := napPlacement(s)
	if class.OSDiskGiB() > decimalGB { // GiB against GB, as NAP has it
		return OSDisk{Type: Managed}
	}
	return OSDisk{Type: Ephemeral, Placement: placement}
}

// nodefitOSDisk is ephemeral where a local disk really holds it, unless the node class demands a type.
func nodefitOSDisk(s *vmsize.Size, class *v1beta1.AKSNodeClass) OSDisk {
	demanded := class.Annotations[v1beta1.OSDiskAnnotation]
	if demanded == Managed {
		return OSDisk{Type: Managed}
	}
	placement := s.PlacementFor(class.OSDiskGiB(), class.TrustedLaunch())
	if placement == "" && demanded != Ephemeral {
		return OSDisk{Type: Managed}
	}
	return OSDisk{Type: Ephemeral, Placement: placement}
}
