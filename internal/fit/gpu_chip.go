package fit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nodefit/nodefit/internal/vmsize"
)

// chipBySeries names the GPUs of the sizes whose names do not.
var chipBySeries = map[string]string{
	"NC":       "K80",
	"NCr":      "K80",
	"NCs_v2":   "P100",
	"NCrs_v2":  "P100",
	"NCs_v3":   "V100",
	"NCrs_v3":  "V100",
	"NDs":      "P40",
	"NDrs":     "P40",
	"NDrs_v2":  "V100",
	"NDasr_v4": "A100",
	"NV":       "M60",
	"NVs_v2":   "M60",
	"NVs_v3":   "M60",
	"NVas_v4":  "MI25",
}

// vCPUsOfWholeGPU holds, for the chips that Azure also sells in parts, the fewest vCPUs of a size with a whole one.
// A listing counts a part as one GPU.
var vCPUsOfWholeGPU = map[string]int{"A10": 36, "MI25": 32, "V620": 32, "V710": 24, "RTXPRO6000BSE": 128}

// Chip is the model of a size's GPU, such as H100, and is empty for a size without one.
func Chip(name vmsize.Name) string {
	if name.Family != "N" {
		return ""
	}
	return cmp.Or(name.Accelerator, chipBySeries[name.Series])
}

// Chips lists the models of GPU that nodefit has heard of.
func Chips() []string {
	chips := slices.Collect(maps.Keys(gpuByChip))
	chips = slices.AppendSeq(chips, maps.Values(chipBySeries))
	slices.Sort(chips)
	return slices.Compact(chips)
}

// WholeGPUs counts a size's GPUs, and is 0 for one that has only a part of one.
func (s *Size) WholeGPUs() int {
	if s.VCPUs < vCPUsOfWholeGPU[Chip(s.Parts)] {
		return 0
	}
	return s.GPUs
}
