package scalesets

import (
	"slices"
	"testing"
	"time"
)

var someTime = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// A registered Node has the labels and taints of a NodeClaim that is lost, and may run its pods.
func TestARegisteredNodeIsNotSpare(t *testing.T) {
	for _, isRegistered := range []bool{false, true} {
		node := nodeState{exists: true, isOpen: true, isRegistered: isRegistered}
		i := &instance{newsAt: someTime, hadNode: true, node: node}
		if i.isSpare(someTime) == isRegistered {
			t.Errorf("registered and spare are both %t", isRegistered)
		}
	}
}

func TestOnlyMachinesThatTakeNoPodsAreDeletable(t *testing.T) {
	p := &pool{instances: map[string]*instance{
		"cordoned": {name: "cordoned", deleteAskedAt: someTime, node: nodeState{exists: true}},
		"no-node":  {name: "no-node", deleteAskedAt: someTime},
		"open":     {name: "open", deleteAskedAt: someTime, node: nodeState{exists: true, isOpen: true}},
		"unasked":  {name: "unasked"},
	}}
	if got := p.deletionOf(p.deletable()).machineNames; !slices.Equal(got, []string{"cordoned", "no-node"}) {
		t.Errorf("got %v", got)
	}
}
