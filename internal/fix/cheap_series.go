package fix

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

// seriesToTry gives up to two sets of series: the cheapest for each ratio of memory to CPU, so that every node can be as
// lean as its pods allow, and simply the cheapest for the pods as a whole.
func seriesToTry(p *survey.Pool, planned *plan.Result) [][]string {
	load := loadOn(p, planned)
	if load.vCPUs == 0 {
		return nil
	}
	ranked := rankSeries(p.Verdict, load)
	var sets [][]string
	for _, start := range [][]pricedSeries{cheapestPerRatio(ranked), nil} {
		names := slices.Clone(load.gpuSeries)
		for _, series := range withEnoughFamilies(start, ranked) {
			names = append(names, series.name)
		}
		slices.Sort(names)
		isRepeat := len(sets) > 0 && slices.Equal(sets[0], names)
		if len(names) > 0 && !isRepeat {
			sets = append(sets, names)
		}
	}
	return sets
}

// poolLoad is what a plan puts on one pool.
type poolLoad struct {
	vCPUs     float64
	memoryGiB float64
	usesArm   bool
	// gpuSeries are those in use, if the pool requires GPUs. They stay, whatever they cost.
	gpuSeries []string
}

func loadOn(p *survey.Pool, planned *plan.Result) poolLoad {
	requiresGPUs := !p.Verdict.Requirements.Get(labels.GPUCount).Has("0")
	var load poolLoad
	for _, node := range planned.Nodes {
		if node.NodePool != p.Name() {
			continue
		}
		size := p.Verdict.Site.Size(node.Size)
		load.vCPUs += node.CPUShare * float64(size.VCPUs)
		load.memoryGiB += node.MemoryShare * size.MemoryGiB
		load.usesArm = load.usesArm || size.Arm
		if requiresGPUs && size.GPUs > 0 && !slices.Contains(load.gpuSeries, size.Parts.Series) {
			load.gpuSeries = append(load.gpuSeries, size.Parts.Series)
		}
	}
	return load
}

// mayMoveTo reports whether a size is one that cheaper may put the load on.
func (load poolLoad) mayMoveTo(size *fit.Size) bool {
	if size.Arm && !load.usesArm {
		return false
	}
	if size.FewRegions { // a pool that is held to a series which its region lacks launches nothing
		return false
	}
	return !size.Burstable() && size.GPUs == 0 && size.VCPUs <= largestVCPUs
}

// nodesOf is how many nodes of a size hold the load, in fractions.
func (load poolLoad) nodesOf(size *fit.Size) float64 {
	return max(load.vCPUs/float64(size.VCPUs), load.memoryGiB/size.MemoryGiB)
}

// pricedSeries is a series with what a load costs an hour on it.
type pricedSeries struct {
	name    string
	cost    float64
	example *fit.Size
}

// rankSeries lists the series that could take a load, cheapest first.
// Each is judged by its median offering, so that one odd price does not decide.
func rankSeries(v *fit.Verdict, load poolLoad) []pricedSeries {
	usesSpot := v.Shapes[quota.Spot] != nil
	costs := map[string][]float64{}
	examples := map[string]*fit.Size{}
	for _, offering := range v.Offerings(v.Usable) {
		price, known := offering.Price()
		passedOverForSpot := usesSpot && !offering.Spot
		if !known || passedOverForSpot || !load.mayMoveTo(offering.Size) {
			continue
		}
		name := offering.Size.Parts.Series
		costs[name] = append(costs[name], price*load.nodesOf(offering.Size))
		examples[name] = offering.Size
	}
	var ranked []pricedSeries
	for name, all := range costs {
		slices.Sort(all)
		ranked = append(ranked, pricedSeries{name: name, cost: all[len(all)/2], example: examples[name]})
	}
	slices.SortFunc(ranked, func(a, b pricedSeries) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(a.name, b.name))
	})
	return ranked
}

// cheapestPerRatio picks a series with about 2 GiB for each vCPU, one with 4 and one with 8.
func cheapestPerRatio(ranked []pricedSeries) []pricedSeries {
	var picked []pricedSeries
	for _, gibPerVCPU := range []float64{2, 4, 8} {
		i := slices.IndexFunc(ranked, func(series pricedSeries) bool {
			return nearestPowerOfTwo(series.example.MemoryGiB/float64(series.example.VCPUs)) == gibPerVCPU
		})
		if i >= 0 {
			picked = append(picked, ranked[i])
		}
	}
	return picked
}

func nearestPowerOfTwo(x float64) float64 { return math.Exp2(math.Round(math.Log2(x))) }

// withEnoughFamilies adds the cheapest series of other quota families, until there are leastFamilies or no more.
func withEnoughFamilies(picked, ranked []pricedSeries) []pricedSeries {
	families := map[quota.Key]bool{}
	for _, series := range picked {
		families[series.example.Family] = true
	}
	for _, series := range ranked {
		if family := series.example.Family; len(families) < leastFamilies && !families[family] {
			families[family] = true
			picked = append(picked, series)
		}
	}
	return picked
}
