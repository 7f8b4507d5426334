package karpenter

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/controller/launcher"
)

func (r *rig) machineCount() int {
	machines, _ := r.azure.truth()
	return len(machines)
}

func TestManyOrphansWaitForAPerson(t *testing.T) {
	for _, c := range []struct {
		orphans, fleet int
		halts          bool
	}{
		{orphans: 3, fleet: 3},
		{orphans: 4, fleet: 40},
		{orphans: 4, fleet: 39, halts: true},
		{orphans: 10, fleet: 10, halts: true},
	} {
		t.Run(fmt.Sprintf("%d of %d", c.orphans, c.fleet), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, 0)
				for i := range c.fleet {
					r.plantNode(fmt.Sprint("node-", i), tagsOf(clusterUID), i >= c.orphans)
				}
				r.start()
				time.Sleep(OrphanGrace - time.Minute)
				if r.machineCount() != c.fleet {
					t.Fatal("an orphan has gone within its grace")
				}
				time.Sleep(time.Hour)
				if halted := r.machineCount() == c.fleet; halted != c.halts || r.allowRemoval() != c.halts {
					t.Fatalf("%d machines are left", r.machineCount())
				}
				time.Sleep(5 * time.Minute)
				if left := r.machineCount(); left != c.fleet-c.orphans {
					t.Errorf("%d machines are left", left)
				}
			})
		})
	}
}

func TestAPermitDoesNotHoldForTheNextOrphans(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.start()
		for _, round := range []string{"first-", "second-"} {
			for i := range 5 {
				r.plantNode(fmt.Sprint(round, i), tagsOf(clusterUID), false)
			}
			time.Sleep(time.Hour)
			if r.machineCount() != 5 || !r.allowRemoval() {
				t.Fatalf("%d of the %sorphans are left", r.machineCount(), round)
			}
			time.Sleep(5 * time.Minute)
		}
	})
}

func TestAnOrphanIsDrainedWithinItsBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.cluster.budgetBlocks = true
		r.plantNode("orphan", tagsOf(""), false) // only its Node proves that it is ours
		r.start()
		time.Sleep(24 * time.Hour)
		if r.machineCount() != 1 {
			t.Fatal("it has gone against its budget")
		}
		r.cluster.change(func() { r.cluster.budgetBlocks = false })
		time.Sleep(5 * time.Minute)
		if r.machineCount() != 0 {
			t.Error("it has stayed")
		}
	})
}

func TestAnotherClustersMachineStaysThoughItsNodeClaimIsDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.plantNode("theirs", tagsOf("another-cluster"), true)
		r.cluster.deleteClaim("theirs")
		r.start()
		time.Sleep(time.Hour)
		machines, _ := r.azure.truth()
		if machines["theirs"] == nil || machines["theirs"].Tags[launcher.TagClusterUID] != "another-cluster" {
			t.Error(machines)
		}
	})
}

func TestARestoreThatTakesAWhileLosesNoNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const fleet = 10
		r := newRig(t, 0)
		for i := range fleet {
			r.plantNode(fmt.Sprint("node-", i), tagsOf(clusterUID), false)
		}
		r.start()
		time.Sleep(time.Hour)
		for i := range fleet { // after the seventh, too few are left to halt for
			r.cluster.addClaim(fmt.Sprint("node-", i))
			time.Sleep(2 * time.Minute)
		}
		if r.machineCount() != fleet {
			t.Errorf("%d machines are left", r.machineCount())
		}
	})
}

func TestANodeWhoseNodeClaimComesBackIsUncordoned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.cluster.budgetBlocks = true
		r.plantNode("orphan", tagsOf(clusterUID), false)
		r.start()
		time.Sleep(OrphanGrace + time.Minute)
		if !r.cluster.node("orphan").Spec.Unschedulable {
			t.Fatal("the orphan is not cordoned")
		}
		r.cluster.addClaim("orphan")
		time.Sleep(time.Minute)
		if r.cluster.node("orphan").Spec.Unschedulable {
			t.Error("it is still cordoned")
		}
	})
}

func TestAPermitOutlastsARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		r.cluster.budgetBlocks = true
		for i := range 6 {
			r.plantNode(fmt.Sprint("node-", i), tagsOf(clusterUID), false)
		}
		r.cluster.change(func() { delete(r.cluster.hasPod, "node-0") }) // so that the orphans change
		r.start()
		time.Sleep(time.Hour)
		r.allowRemoval()
		time.Sleep(5 * time.Minute)
		r.start()
		r.cluster.change(func() { r.cluster.budgetBlocks = false })
		time.Sleep(OrphanGrace + 5*time.Minute)
		if r.machineCount() != 0 {
			t.Errorf("%d machines are left: %v", r.machineCount(), r.fault(conditionOrphans))
		}
	})
}

func TestWhichPodsHoldUpADrain(t *testing.T) {
	evicted := func(ago time.Duration) corev1.Pod {
		return corev1.Pod{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: new(metav1.NewTime(time.Now().Add(-ago)))}}
	}
	for _, c := range []struct {
		name string
		pod  corev1.Pod
		want bool
	}{
		{"running", corev1.Pod{}, true},
		{"finished", corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodSucceeded}}, false},
		{"ending", evicted(0), true},
		{"long past its grace, with no kubelet to end it", evicted(time.Hour), false},
	} {
		if got := holdsUpDrain(&c.pod); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
