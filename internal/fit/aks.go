package fit

import (
	"strings"

	"github.com/nodefit/nodefit/internal/vmsize"
)

// The smallest node that a provider launches.
const (
	minVCPUs     = 2
	minMemoryGiB = 3.5
)

// aksGate refuses the sizes that no provider launches, whatever the pool asks for, and Spot where an agent pool's
// taint would come as a surprise.
func aksGate(v *Verdict) []Constraint {
	provider := v.Site.Provider.Title
	kinds := v.Site.neverLaunched
	neverLaunched := Constraint{
		Title:       "the sizes that " + provider + " never launches",
		Foreseen:    true,
		Why:         func(o *Offering) string { return provider + " never launches " + kinds[o.Size.index] },
		refusesSize: func(s *Size) bool { return kinds[s.index] != "" },
	}
	return append([]Constraint{neverLaunched}, spotTaintConstraints(v)...)
}

// neverLaunchedKind names the kind of size that no provider launches, or is empty.
func neverLaunchedKind(s *vmsize.Size) string {
	switch short := vmsize.Short(s.Name); {
	case s.Parts.Basic:
		return "Basic sizes"
	case s.VCPUs < minVCPUs:
		return "sizes with fewer than 2 vCPUs"
	case s.MemoryGiB < minMemoryGiB:
		return "sizes with less than 3.5 GiB"
	case s.Parts.Constrained:
		return "sizes with constrained cores"
	case strings.HasPrefix(short, "DC"), strings.HasPrefix(short, "EC"):
		return "confidential sizes"
	case short == "E64i_v3", short == "E64is_v3":
		return "the isolated E64 v3 sizes"
	case s.GPUs > 0 && gpuOf(s).maker == "":
		return "GPU sizes outside its list"
	}
	return ""
}
