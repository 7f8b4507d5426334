package fit

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// A region has thousands of offerings, and most rules read little of a request. So each way in which requests differ,
// a facet, has some bits of a key, and a rule is evaluated once for each value of the bits that it reads.

// Where each facet starts in a key.
const (
	spotShift        = 16
	zoneShift        = 17
	diskShift        = 24
	acceleratedShift = 27
	classShift       = 28
	tagShift         = 40
	poolShift        = 52
	keyWidth         = 64
)

// The facets of an offering.
const (
	sizeBits       policy.Key = 1<<spotShift - 1
	spotBit        policy.Key = 1 << spotShift
	zoneBits       policy.Key = 1<<diskShift - 1<<zoneShift
	diskBits       policy.Key = 1<<acceleratedShift - 1<<diskShift // zero for a managed disk
	acceleratedBit policy.Key = 1 << acceleratedShift
)

// The facets of a pool.
const (
	classBits policy.Key = 1<<tagShift - 1<<classShift
	tagBits   policy.Key = 1<<poolShift - 1<<tagShift
	poolBits  policy.Key = 1<<keyWidth - 1<<poolShift
)

var facets = []policy.Facet{
	{Bits: sizeBits, Paths: []string{"hardwareProfile"}},
	{Bits: zoneBits, Paths: []string{"zones"}},
	{Bits: spotBit, Paths: []string{"priority", "billingProfile", "evictionPolicy"}},
	{Bits: diskBits, Paths: []string{"storageProfile.osDisk.diffDiskSettings", "storageProfile.osDisk.caching"}},
	{Bits: acceleratedBit, Paths: []string{"enableAcceleratedNetworking"}},
	{
		Bits:  classBits,
		Paths: []string{"storageProfile.osDisk.diskSizeGB", "diskSizeGB", "securityProfile", "ipConfigurations"},
	},
	{Bits: tagBits, Paths: []string{"tags"}},
	{Bits: poolBits, Paths: []string{"tags['" + TagNodePool + "']"}},
}

// ephemeralPlacements numbers the places of an ephemeral disk. One that is demanded and fits nowhere has none.
var ephemeralPlacements = []vmsize.Placement{"", vmsize.CacheDisk, vmsize.ResourceDisk, vmsize.NVMeDisk}

// sizeKey holds the facets that all of a size's offerings share.
func (v *Verdict) sizeKey(s *Size) policy.Key {
	key := policy.Key(s.index)
	if disk := v.OSDisk(s); disk.Type == Ephemeral {
		number := 1 + slices.Index(ephemeralPlacements, disk.Placement)
		key |= policy.Key(number) << diskShift
	}
	if s.AcceleratedNetworking {
		key |= acceleratedBit
	}
	return key
}

// slotKey holds an offering's capacity type and zone: a slot is twice the zone's number, plus one for Spot.
func slotKey(o *Offering) policy.Key { return policy.Key(o.slot) << spotShift }

// numbering gives each distinct value of a facet its own number.
type numbering map[string]policy.Key

// keyOf puts a value's number in the facet's bits, and reports whether it fits there.
func (n numbering) keyOf(value string, bits policy.Key) (key policy.Key, fits bool) {
	number, known := n[value]
	if !known {
		number = policy.Key(len(n))
		n[value] = number
	}
	lowestBit := bits & -bits
	return number * lowestBit, number <= bits/lowestBit
}

// poolKey holds the facets of a verdict's pool. It does not fit once thousands of pools have been numbered.
func (e *evaluator) poolKey(v *Verdict) (key policy.Key, fits bool) {
	classKey, classFits := e.classes.keyOf(v.settingsSeenByPolicy(), classBits)
	tagKey, tagsFit := e.tags.keyOf(doc.TextMap(v.Class.Spec.Tags).String(), tagBits)
	nameKey, nameFits := e.poolNames.keyOf(v.NodePool.Name, poolBits)
	return classKey | tagKey | nameKey, classFits && tagsFit && nameFits
}

// settingsSeenByPolicy puts into one text all of a node class that shows in a request, but for its tags.
func (v *Verdict) settingsSeenByPolicy() string {
	class := v.Class
	security, _ := doc.From(class.Spec.Security) // plain data always converts
	ofVM := fmt.Sprint(class.OSDiskGiB(), class.Spec.VNETSubnetID, security, class.Annotations[v1beta1.OSDiskAnnotation])
	if !v.Site.Provider.UsesPools {
		return ofVM
	}
	return fmt.Sprintln(ofVM, class.OSSKU(), class.FIPS(), v.Site.MaxPods(class), classSettingsOfPool(class))
}
