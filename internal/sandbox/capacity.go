package sandbox

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

func capacityKey(size, zone string) string { return strings.ToLower(size) + "/" + zone }

// allocate finds room for a VM, or gives the failure.
func (s *Server) allocate(size string, zones []string) *reply {
	zone := cmp.Or(cmp.Or(zones...), noZone)
	key := capacityKey(size, zone)
	left, isLimited := s.capacity[key]
	zoneIsFull := len(zones) > 0 && slices.Contains(s.options.NoCapacity, zone)
	if zoneIsFull || isLimited && left == 0 || s.meets(FaultAllocation) {
		return allocationFailed(zones)
	}
	if isLimited {
		s.capacity[key]--
	}
	return nil
}

// setCapacity leaves room for so many more VMs of a size in a zone, or for any number.
func (s *Server) setCapacity(r request) *reply {
	key := capacityKey(r.PathValue("size"), r.PathValue("zone"))
	if r.PathValue("count") == "any" {
		delete(s.capacity, key)
		return ok(nil)
	}
	count, err := strconv.Atoi(r.PathValue("count"))
	if err != nil || count < 0 {
		return badRequest("InvalidParameter", "'%s' is neither a number of VMs nor 'any'.", r.PathValue("count"))
	}
	s.capacity[key] = count
	return ok(nil)
}

func allocationFailed(zones []string) *reply {
	const message = "Allocation failed. We do not have sufficient capacity for the requested VM size in this %s."
	if len(zones) == 0 {
		return conflict("AllocationFailed", message, "region")
	}
	return conflict("ZonalAllocationFailed", message, "zone")
}
