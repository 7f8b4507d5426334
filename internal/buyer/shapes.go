package buyer

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
)

// Shape is the nodes that can share one agent pool.
type Shape struct {
	NodePool string
	Size     string
	// Zone is as Azure names it, such as "1". It is empty for nodes without a zone.
	Zone string
	Spot bool
}

// ShapeOf is the shape of a NodePool's node.
func ShapeOf(nodePool string, offering *fit.Offering) Shape {
	return Shape{NodePool: nodePool, Size: offering.Size.Name, Zone: offering.Zone, Spot: offering.Spot}
}

// ShapeBudget binds a provider that makes an agent pool for each shape.
type ShapeBudget struct {
	// Existing has the shapes that have an agent pool, or for which a launch has begun one.
	Existing sets.Set[Shape]
	// New is how many more may be begun.
	New int
}

// shapeBudget is a copy that may be spent, or nil where shapes do not count.
func (b *Buyer) shapeBudget() *ShapeBudget {
	if b.Shapes == nil {
		return nil
	}
	return new(b.Shapes()).clone()
}

func (b *ShapeBudget) clone() *ShapeBudget {
	if b == nil {
		return nil
	}
	return &ShapeBudget{Existing: b.Existing.Clone(), New: max(b.New, 0)}
}

func (b *ShapeBudget) isNew(shape Shape) bool { return b != nil && !b.Existing.Has(shape) }

func (b *ShapeBudget) allows(shape Shape) bool { return !b.isNew(shape) || b.New > 0 }

func (b *ShapeBudget) take(shape Shape) {
	if b.isNew(shape) {
		b.Existing.Insert(shape)
		b.New--
	}
}

// nameOf is how a NodeClaim's annotation names an offering. It has the zone only where shapes count.
func (b *ShapeBudget) nameOf(offering *fit.Offering) string {
	name := instancetype.Name(offering.Size.Name, offering.Spot)
	if b == nil {
		return name
	}
	return name + "/" + offering.ZoneLabel
}

// AsksFor reports whether a NodeClaim's annotations name an offering, as "Standard_D8s_v5/on-demand" does in any zone, and
// "Standard_D8s_v5/on-demand/eastus-1" in one.
func AsksFor(annotations map[string]string, offering *fit.Offering) bool {
	name := instancetype.Name(offering.Size.Name, offering.Spot)
	zone, isNamed := strings.CutPrefix(annotations[v1beta1.OfferingAnnotation], name)
	return isNamed && (zone == "" || zone == "/"+offering.ZoneLabel)
}

// Chosen gives the first choice that a NodeClaim's annotations ask for, or else the first of all. There must be one.
func Chosen(choices []instancetype.Choice, annotations map[string]string) instancetype.Choice {
	isAskedFor := func(c instancetype.Choice) bool { return AsksFor(annotations, c.Offering) }
	return choices[max(slices.IndexFunc(choices, isAskedFor), 0)]
}
