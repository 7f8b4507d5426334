package arm

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/policy"
)

func (c *Client) assignments(ctx context.Context, target Target) ([]*doc.Node, error) {
	return c.listReaching(ctx, target, "policyAssignments", policyVersion)
}

func (c *Client) exemptions(ctx context.Context, target Target) ([]*doc.Node, error) {
	return c.listReaching(ctx, target, "policyExemptions", exemptionsVersion)
}

// listReaching lists the assignments or exemptions that reach the cluster's two resource groups, inherited ones too.
func (c *Client) listReaching(ctx context.Context, target Target, collection, version string) ([]*doc.Node, error) {
	listAt := func(scope aks.ID) ([]*doc.Node, error) {
		return c.List(ctx, Path(authorizationID(scope, collection), version, "$filter", "atScope()"))
	}
	if !target.hasGroups() {
		return listAt(target.subscriptionID())
	}
	byID := map[string]*doc.Node{}
	for _, group := range []aks.ID{target.NodeGroupID(), target.groupID()} {
		found, err := listAt(group)
		if StatusOf(err) == http.StatusNotFound { // a group that is yet to be made inherits the subscription's
			found, err = listAt(group.Parent())
		}
		if err != nil {
			return nil, err
		}
		for _, item := range found {
			byID[aks.ID(item.Get("id").Str()).Key()] = item
		}
	}
	var all []*doc.Node
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		all = append(all, byID[id])
	}
	return all, nil
}

// definitionReference is how an assignment, or a member of an initiative, names a definition.
type definitionReference struct {
	id aks.ID
	// version is a pattern such as 1.*.*, or empty.
	version string
}

// definitions reads the definitions and initiatives that assignments name, and those that the initiatives name in turn.
// It gives what it has along with the first error.
func (c *Client) definitions(ctx context.Context, assignments []*doc.Node) ([]*doc.Node, error) {
	inherited := c.inheritedDefinitions(ctx)
	read := func(wanted definitionReference) (*doc.Node, error) { return c.definition(ctx, wanted, inherited) }
	var all []*doc.Node
	var firstErr error
	seen := map[string]bool{}
	for referrers := assignments; len(referrers) > 0; {
		found, err := readEach(newReferences(referrers, seen), read)
		firstErr = cmp.Or(firstErr, err)
		all = append(all, found...)
		referrers = nil
		for _, initiative := range found {
			referrers = append(referrers, initiative.Prop("policyDefinitions").Elements()...)
		}
	}
	return all, firstErr
}

// newReferences gives the references that have not been seen, and marks them as seen.
func newReferences(referrers []*doc.Node, seen map[string]bool) []definitionReference {
	var references []definitionReference
	for _, referrer := range referrers {
		reference := definitionReference{
			id:      aks.ID(referrer.Prop("policyDefinitionId").Str()),
			version: referrer.Prop("definitionVersion").Str(),
		}
		key := reference.id.Key() + "@" + reference.version
		if !seen[key] && strings.HasPrefix(key, "/") {
			seen[key] = true
			references = append(references, reference)
		}
	}
	return references
}

// definition reads the newest version of a definition that fits the reference, or the latest if none does.
func (c *Client) definition(
	ctx context.Context,
	wanted definitionReference,
	inherited inheritedDefinitions,
) (*doc.Node, error) {
	latest, err := c.Find(ctx, Path(wanted.id, policyVersion))
	if StatusOf(err) == http.StatusForbidden {
		latest, err = inherited.find(wanted.id, err)
	}
	if latest == nil || policy.MatchesVersion(latest.Prop("version").Str(), wanted.version) {
		return latest, err
	}
	fitting := slices.DeleteFunc(latest.Prop("versions").Strs(), func(version string) bool {
		return !policy.MatchesVersion(version, wanted.version)
	})
	if len(fitting) == 0 {
		return latest, nil
	}
	newest := slices.MaxFunc(fitting, policy.CompareVersions)
	return c.Find(ctx, Path(wanted.id.Child("versions", newest), policyVersion))
}

// aliasedTypes lists, by provider, the resource types whose aliases a snapshot keeps. A provider's whole listing is tens
// of megabytes.
var aliasedTypes = map[string][]string{
	"Microsoft.Compute":          {"virtualmachines", "virtualmachines/extensions", "virtualmachinescalesets", "disks"},
	"Microsoft.Network":          {"networkinterfaces"},
	"Microsoft.ContainerService": {"managedclusters/agentpools"},
}

func (c *Client) aliases(ctx context.Context, target Target) ([]*doc.Node, error) {
	var links []string
	for _, namespace := range slices.Sorted(maps.Keys(aliasedTypes)) {
		id := target.subscriptionID().Child("providers", namespace)
		links = append(links, Path(id, GroupsVersion, "$expand", "resourceTypes/aliases"))
	}
	providers, err := c.findAll(ctx, links...)
	for i, provider := range providers {
		providers[i] = withOnlyAliasedTypes(provider)
	}
	return providers, err
}

func withOnlyAliasedTypes(provider *doc.Node) *doc.Node {
	wanted := aliasedTypes[provider.Get("namespace").Str()]
	var kept []*doc.Node
	for _, resourceType := range provider.Get("resourceTypes").Elements() {
		if slices.Contains(wanted, strings.ToLower(resourceType.Get("resourceType").Str())) {
			kept = append(kept, resourceType)
		}
	}
	return provider.With(doc.List(kept...), "resourceTypes")
}
