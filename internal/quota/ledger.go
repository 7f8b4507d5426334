// Package quota is the vCPU ledger of one subscription in one region.
package quota

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Key names a quota however Azure's tools spell it.
type Key string

// The quotas that belong to no family.
const (
	Regional Key = "cores"
	Spot     Key = "lowprioritycores"
)

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

// KeyOf is the key of a quota's name or display name: "standardDSv4Family" or "Standard DSv4 Family vCPUs".
func KeyOf(name string) Key {
	key := strings.TrimSuffix(separators.Replace(strings.ToLower(name)), "vcpus")
	switch key {
	case "totalregional":
		return Regional
	case "totalregionallowpriority", "totalregionalspot", "lowpriority":
		return Spot
	}
	return Key(key)
}

// Entry is one quota, in vCPUs. Used can exceed Limit.
type Entry struct {
	Name        string
	Used, Limit int
}

// Free is the room that is left.
func (e Entry) Free() int { return max(e.Limit-e.Used, 0) }

// Title is the quota's name for a sentence.
func (e Entry) Title() string {
	switch KeyOf(e.Name) {
	case Regional:
		return "the regional total (cores)"
	case Spot:
		return "Spot quota (lowPriorityCores)"
	}
	return e.Name
}

func (e Entry) String() string {
	return fmt.Sprintf("%s is at %d of %d vCPUs", e.Title(), e.Used, e.Limit)
}

// Charge is what one VM takes.
type Charge struct {
	Family Key
	VCPUs  int
	Spot   bool
}

// Keys lists the quotas that pay for it: a Spot VM needs Spot quota alone, any other its family's and the region's.
func (c Charge) Keys() []Key {
	if c.Spot {
		return []Key{Spot}
	}
	return []Key{c.Family, Regional}
}

// Ledger holds the quotas that are known. One that is missing is unknown and refuses nothing.
type Ledger map[Key]Entry

// Clone copies the ledger.
func (l Ledger) Clone() Ledger { return maps.Clone(l) }

// Keys lists the known quotas in order.
func (l Ledger) Keys() []Key { return slices.Sorted(maps.Keys(l)) }

// Lacks reports whether a quota is known to have no room for so many vCPUs.
func (l Ledger) Lacks(key Key, vCPUs int) bool {
	e, known := l[key]
	return known && e.Free() < vCPUs
}

// Short is the first quota that cannot pay for a charge, if there is one.
func (l Ledger) Short(c Charge) (Key, bool) {
	for _, key := range c.Keys() {
		if l.Lacks(key, c.VCPUs) {
			return key, true
		}
	}
	return "", false
}

// Add books a charge whether or not there is room. Negative vCPUs give room back.
func (l Ledger) Add(c Charge) {
	for _, key := range c.Keys() {
		if e, known := l[key]; known {
			e.Used = max(e.Used+c.VCPUs, 0)
			l[key] = e
		}
	}
}

// Pay books a charge if there is room for it.
func (l Ledger) Pay(c Charge) bool {
	_, short := l.Short(c)
	if !short {
		l.Add(c)
	}
	return !short
}
