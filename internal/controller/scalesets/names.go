package scalesets

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// placeholderScheme begins the provider ID of a NodeClaim that waits for a Node.
const placeholderScheme = "nodefit://waiting/"

func placeholderID(shape, claim string) string { return placeholderScheme + shape + "/" + claim }

// shapeIn gives the shape that a NodeClaim's placeholder names.
func shapeIn(providerID, claim string) (shape string, isPlaceholder bool) {
	rest, hasScheme := strings.CutPrefix(providerID, placeholderScheme)
	shape, namesClaim := strings.CutSuffix(rest, "/"+claim)
	return shape, hasScheme && namesClaim
}

func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// siblingMarks tell apart the pools of one shape.
const siblingMarks = "0123456789abcdefghijklmnopqrstuvwxyz"

// poolNames lists the names that the pools of a shape can have, the first one's first. AKS allows 12 characters.
func poolNames(shape, kubernetesVersion, imageVersion string) []string {
	stem := "nf" + digest(shape, kubernetesVersion, imageVersion)[:9]
	names := make([]string, len(siblingMarks))
	for i, mark := range siblingMarks {
		names[i] = stem + string(mark)
	}
	return names
}

const poolNamePattern = `nf[0-9a-f]{9}[0-9a-z]`

var (
	poolName = regexp.MustCompile(`^` + poolNamePattern + `$`)
	// instancePath is what follows the node resource group in an instance's provider ID, in lower case.
	instancePath = regexp.MustCompile(
		`^/providers/microsoft\.compute/virtualmachinescalesets/(aks-(` + poolNamePattern + `)-\w+-vmss)/virtualmachines/(\d+)$`,
	)
)

// address is where an instance is.
type address struct {
	pool string
	// machine is the name that AKS has for it, and for its Node.
	machine string
}

// locate reads the provider ID of an instance in one of our pools. Kubernetes and AKS spell it in different letter case.
func (l *Launcher) locate(providerID string) (at address, found bool) {
	path, inNodeGroup := strings.CutPrefix(strings.ToLower(providerID), "azure://"+l.Cluster.NodeGroupID().Key())
	if !inNodeGroup {
		return address{}, false
	}
	parts := instancePath.FindStringSubmatch(path)
	if parts == nil {
		return address{}, false
	}
	number, err := strconv.ParseInt(parts[3], 10, 64)
	if err != nil {
		return address{}, false
	}
	// A scale set names an instance by its number, in six digits of base 36.
	return address{pool: parts[2], machine: fmt.Sprintf("%s%06s", parts[1], strconv.FormatInt(number, 36))}, true
}

// joinByName joins errors in the order of their names, so that a condition's message stays the same.
func joinByName(errs map[string]error) error {
	var sorted []error
	for _, name := range slices.Sorted(maps.Keys(errs)) {
		sorted = append(sorted, errs[name])
	}
	return errors.Join(sorted...)
}
