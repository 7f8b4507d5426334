package fix

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/survey"
)

// Kind is one sort of remedy. docs/remedies.md is generated from these.
type Kind struct {
	Name, Description string
	// OnlyIfNamed is set for what changes more than a repair should.
	OnlyIfNamed bool
	// propose gives the candidates for one pool, the best first. It need not make sure that they work.
	propose func(*fixer, *attempt, *survey.Pool) []Remedy
	// offersAll offers every candidate that is proved, and not only the first.
	offersAll bool
}

// Kinds lists the remedies, least invasive first.
var Kinds = []*Kind{
	zoneLabels, addTags, ephemeralOnly, allowedSizes, amd64Only, declareSpotTaint, widenZones, widenSizes, lowerLimits,
	encryptAtHost, shrinkOSDisk, raiseLimits, raiseQuota, freeQuota, exemptPolicy, allowSpot, cheaper,
}

// Names lists the names of the remedies.
func Names() []string {
	var names []string
	for _, kind := range Kinds {
		names = append(names, kind.Name)
	}
	return names
}

func kindNamed(name string) (*Kind, error) {
	for _, kind := range Kinds {
		if kind.Name == name {
			return kind, nil
		}
	}
	return nil, fmt.Errorf("there is no remedy %q; they are %s", name, finding.List(Names(), len(Kinds)))
}

// ifItEdits makes a remedy the only candidate, unless it has nothing to edit.
func ifItEdits(r Remedy) []Remedy {
	if !r.hasEdits() {
		return nil
	}
	return []Remedy{r}
}
