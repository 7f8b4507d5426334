package sandbox

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// The provisioning states. An operation ends in one of the last two as well.
const (
	stateCreating = "Creating"
	stateUpdating = "Updating"
	stateDeleting = "Deleting"
	// The next three are a pool's only. AKS issue 5840 names two, and scripts that run against AKS name the first.
	stateDeletingMachines = "DeletingMachines"
	stateUpgradingImage   = "UpgradingNodeImageVersion"
	stateScaling          = "Scaling"
	stateSucceeded        = "Succeeded"
	stateFailed           = "Failed"
)

// resource is something in Azure, in its REST form, with what it holds.
type resource struct {
	body    *doc.Node
	holding holding
	// busy is set while an operation on it runs.
	busy bool
	// preempted makes that operation fail.
	preempted bool
	// preempt makes it fail now.
	preempt func()
	// scaleSet is nil for all but an agent pool that has one.
	scaleSet *scaleSet
}

func (r *resource) id() aks.ID { return aks.ID(r.body.Get("id").Str()) }

func (r *resource) state() string { return r.body.Prop("provisioningState").Str() }

// identity is the fields that every resource has.
func identity(id aks.ID, resourceType string) *doc.Node {
	return doc.TextMap(map[string]string{"id": string(id), "name": id.Name(), "type": resourceType})
}

// groupOf is the resource group of a resource that lies directly under a provider, such as a cluster or a VM.
func groupOf(id aks.ID) aks.ID { return id.Parent().Parent() }

// find is the resource with an ID, or nil.
func (s *Server) find(id aks.ID) *resource { return s.resources[id.Key()] }

// store saves a resource with a new ETag.
func (s *Server) store(id aks.ID, r *resource) {
	if isPool(id) && s.find(id) == nil {
		s.stats.Pools++
		s.stats.MostPools = max(s.stats.MostPools, s.stats.Pools)
	}
	s.serial++
	r.body = r.body.With(doc.Text(fmt.Sprintf("etag-%d", s.serial)), "properties", "eTag")
	s.resources[id.Key()] = r
}

// storePlain saves a resource that has no ETag and holds nothing.
func (s *Server) storePlain(id aks.ID, body *doc.Node) {
	s.resources[id.Key()] = &resource{body: body}
}

func (s *Server) setState(id aks.ID, r *resource, state string) {
	r.body = r.body.With(doc.Text(state), "properties", "provisioningState")
	s.store(id, r)
}

// remove deletes a resource, if there is one, and frees what it holds.
func (s *Server) remove(id aks.ID) {
	found := s.find(id)
	if found == nil {
		return
	}
	if found.scaleSet != nil {
		s.removeInstances(found, found.scaleSet.instances)
	}
	if isPool(id) {
		s.stats.Pools--
	}
	found.release()
	delete(s.resources, id.Key())
}

// membersOf lists the resources of a collection, by name.
func (s *Server) membersOf(collection aks.ID) []*resource {
	var keys []string
	prefix := collection.Key() + "/"
	for key := range s.resources {
		name, inCollection := strings.CutPrefix(key, prefix)
		if inCollection && !strings.Contains(name, "/") {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	members := make([]*resource, len(keys))
	for i, key := range keys {
		members[i] = s.resources[key]
	}
	return members
}

// ofType lists, by ID, the resources of a type in the resource group that a path names, or else in the subscription.
func (s *Server) ofType(path aks.ID, resourceType string) []*resource {
	var found []*resource
	for key, r := range s.resources {
		id := aks.ID(key)
		isOfType := strings.HasSuffix(key, strings.ToLower("/providers/"+resourceType+"/")+id.Name())
		if isOfType && (path.Group() == "" || strings.EqualFold(id.Group(), path.Group())) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b *resource) int { return strings.Compare(a.id().Key(), b.id().Key()) })
	return found
}

// checkGroupExists passes a path that names no resource group.
func (s *Server) checkGroupExists(path aks.ID) *reply {
	if path.Group() == "" || s.find(aks.GroupID(path.Subscription(), path.Group())) != nil {
		return nil
	}
	return refuse(http.StatusNotFound, "ResourceGroupNotFound", "Resource group '%s' could not be found.", path.Group())
}

func (s *Server) listCollection(r request) *reply {
	owner := r.owner()
	if owner != "/" && s.find(owner) == nil {
		return notFound(owner)
	}
	var bodies []*doc.Node
	for _, member := range s.membersOf(r.id) {
		bodies = append(bodies, member.body)
	}
	return s.list(r, bodies)
}

// checkPreconditions refuses a write whose If-Match or If-None-Match does not hold. old is nil for a new resource.
func checkPreconditions(r request, old *resource) *reply {
	if preconditionsHold(r.Header, old) {
		return nil
	}
	const message = "Operation is not allowed: the ETag does not match."
	return refuse(http.StatusPreconditionFailed, "PreconditionFailed", message)
}

func preconditionsHold(header http.Header, old *resource) bool {
	wantedETag := strings.Trim(header.Get("If-Match"), `"`)
	if old == nil {
		return wantedETag == ""
	}
	if header.Get("If-None-Match") == "*" {
		return false
	}
	return wantedETag == "" || wantedETag == "*" || wantedETag == old.body.Prop("eTag").Str()
}

func groupBody(id aks.ID, region string) *doc.Node {
	return identity(id, "Microsoft.Resources/resourceGroups").
		With(doc.Text(region), "location").
		With(doc.Text(stateSucceeded), "properties", "provisioningState")
}

// ensureGroup makes a resource group, unless it exists.
func (s *Server) ensureGroup(id aks.ID, region string) {
	if s.find(id) == nil {
		s.storePlain(id, groupBody(id, region))
	}
}

func (s *Server) putGroup(r request) *reply {
	region := vmsize.NormalRegion(r.body.Get("location").Str())
	body := groupBody(r.id, region).With(r.body.Get("tags"), "tags")
	s.storePlain(r.id, body)
	clear(s.policyEngines) // a rule may read the group's tags
	return ok(body)
}
