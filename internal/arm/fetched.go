package arm

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
)

const (
	recordName = "snapshot.json"
	// liveSource is how messages name what was read from Azure just now.
	liveSource = "<azure>/"
)

// Fetched is Azure's own JSON for some parts, and the record of what could not be had.
type Fetched struct {
	Parts  map[string]*doc.Node
	Record *estate.Snapshot
	// Location is the subscription and region that were asked.
	Location estate.Location
}

func newFetched(at estate.Location) *Fetched {
	return &Fetched{Parts: map[string]*doc.Node{}, Record: estate.NewSnapshot(time.Now()), Location: at}
}

func fileOf(part string) string { return part + ".json" }

// add notes how the reading of a part went, and keeps what it gave.
func (f *Fetched) add(part string, items []*doc.Node, err error) {
	if err == nil {
		f.Record.Parts = append(f.Record.Parts, part)
	} else {
		f.Record.Missing = append(f.Record.Missing, MissingPart(part, err))
		// Some of the assignments would pass for all the policy that there is.
		if len(items) == 0 || part == estate.PartAssignments {
			return
		}
	}
	format := resourcePages
	if part == estate.PartPrices {
		format = pricePages
	}
	f.Parts[part] = doc.Of(doc.Members{format.items: doc.List(items...)})
}

// MissingPart says why a part could not be fetched, and what to do.
func MissingPart(part string, err error) estate.MissingPart {
	return estate.MissingPart{Part: part, Reason: err.Error(), Remedy: remedyFor(err)}
}

var deniedScope = regexp.MustCompile(
	`over scope '([^']+?)(?:/providers/Microsoft\.(?:Authorization|Compute|Features)[^']*)?'`,
)

func remedyFor(err error) string {
	if StatusOf(err) != http.StatusForbidden {
		return "Try again."
	}
	if match := deniedScope.FindStringSubmatch(err.Error()); match != nil {
		return "It needs the role Reader on " + match[1] + "."
	}
	return "It needs the role Reader on the subscription."
}

// Exports decodes the parts.
func (f *Fetched) Exports() ([]*azjson.Export, error) {
	record := f.newExport(recordName)
	record.AddRecord(f.Record)
	exports := []*azjson.Export{record}
	for _, part := range slices.Sorted(maps.Keys(f.Parts)) {
		export := f.newExport(fileOf(part))
		resources, isListing := export.Page(f.Parts[part])
		if !isListing {
			resources = []*doc.Node{f.Parts[part]}
		}
		if err := export.Add(resources...); err != nil {
			return nil, err
		}
		exports = append(exports, export)
	}
	return exports, nil
}

func (f *Fetched) newExport(name string) *azjson.Export {
	export := azjson.NewExport(liveSource + name)
	export.Live = true
	export.Location = f.Location
	return export
}

// Estate is what the parts hold.
func (f *Fetched) Estate() (*estate.Estate, error) {
	exports, err := f.Exports()
	if err != nil {
		return nil, err
	}
	assembly, err := azjson.Assemble(exports...)
	if err != nil {
		return nil, err
	}
	return assembly.Estate, nil
}
