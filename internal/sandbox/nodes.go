package sandbox

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	quantity "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

const (
	// visibleMemoryShare is what the kernel leaves of a size's memory.
	visibleMemoryShare = 0.97
	evictionMiB        = 100
)

const kwokAnnotation = "kwok.x-k8s.io/node"

// Nodes registers a Node for each machine or instance that comes up, as its kubelet would. kwok keeps such a node alive.
type Nodes struct {
	API kubernetes.Interface
	// Failed is told of a change that Kubernetes has refused.
	Failed func(error)

	guardOnce sync.Once
}

// change does not wait for Kubernetes, because its caller holds the server's lock. It follows an earlier change, if one
// is given, and gives the channel that is closed when it is done.
func (n *Nodes) change(earlier <-chan struct{}, write func(context.Context) error) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		if err := write(context.Background()); err != nil {
			n.Failed(err)
		}
	}()
	return done
}

func (n *Nodes) register(node *corev1.Node) {
	n.change(nil, func(ctx context.Context) error {
		_, err := n.API.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
		return err
	})
}

// registerGuarded registers the Node of an instance. As a kubelet does, it takes on one of that name that is still there.
func (n *Nodes) registerGuarded(node *corev1.Node, earlier <-chan struct{}) <-chan struct{} {
	return n.change(earlier, func(ctx context.Context) error {
		var guardErr error
		n.guardOnce.Do(func() { guardErr = n.Guard(ctx) })
		_, err := n.API.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return guardErr
		}
		return errors.Join(guardErr, err)
	})
}

func (n *Nodes) remove(name string, earlier <-chan struct{}) <-chan struct{} {
	return n.change(earlier, func(ctx context.Context) error {
		err := n.API.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return err
	})
}

func nodeOf(machine *doc.Node, size *vmsize.Size, region string) *corev1.Node {
	vm := aks.ID(machine.Prop("resourceId").Str())
	maxPods := machine.Prop("kubernetes", "maxPods").Int()
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:        vm.Name(),
			Annotations: map[string]string{kwokAnnotation: "fake"},
			Labels:      nodeLabels(machine, vm.Name(), size, region),
		},
		Spec:   corev1.NodeSpec{ProviderID: providerID(vm), Taints: nodeTaints(machine)},
		Status: nodeStatus(size, maxPods, machine.Prop("operatingSystem", "osDiskSizeGB").Int()),
	}
}

// providerID is a VM's ID with its resource group in lower case.
func providerID(vm aks.ID) string {
	group := "/" + vm.Group() + "/"
	return "azure://" + strings.Replace(string(vm), group, strings.ToLower(group), 1)
}

func nodeLabels(machine *doc.Node, name string, size *vmsize.Size, region string) map[string]string {
	labels := kubeletLabels(name, size, region, machine.Get("zones").Strs())
	labels[aksLabelPrefix+"storageprofile"] = strings.ToLower(machine.Prop("operatingSystem", "osDiskType").Str())
	maps.Copy(labels, machine.Prop("kubernetes", "nodeLabels").StrMap())
	return labels
}

// kubeletLabels are those that any node on Azure has.
func kubeletLabels(name string, size *vmsize.Size, region string, zones []string) map[string]string {
	architecture := "amd64"
	if size.Arm {
		architecture = "arm64"
	}
	zone := noZone
	if len(zones) > 0 {
		zone = region + "-" + zones[0]
	}
	return map[string]string{
		corev1.LabelHostname:           name,
		corev1.LabelOSStable:           "linux",
		corev1.LabelArchStable:         architecture,
		corev1.LabelInstanceTypeStable: size.Name,
		corev1.LabelTopologyRegion:     region,
		corev1.LabelTopologyZone:       zone,
	}
}

func nodeTaints(machine *doc.Node) []corev1.Taint {
	initial := machine.Prop("kubernetes", "nodeInitializationTaints").Strs()
	lasting := machine.Prop("kubernetes", "nodeTaints").Strs()
	var taints []corev1.Taint
	for _, text := range slices.Concat(initial, lasting) {
		taints = append(taints, aks.ParseTaint(text))
	}
	return taints
}

func nodeStatus(size *vmsize.Size, maxPods, diskGiB int) corev1.NodeStatus {
	maxPods = cmp.Or(maxPods, defaultMaxPods)
	amounts := func(milliCPU, memoryMiB int) corev1.ResourceList {
		return corev1.ResourceList{
			corev1.ResourceCPU:              *quantity.NewMilliQuantity(int64(milliCPU), quantity.DecimalSI),
			corev1.ResourceMemory:           *quantity.NewQuantity(int64(memoryMiB)*vmsize.MiB, quantity.BinarySI),
			corev1.ResourcePods:             *quantity.NewQuantity(int64(maxPods), quantity.DecimalSI),
			corev1.ResourceEphemeralStorage: *quantity.NewQuantity(int64(diskGiB)*bytesPerGiB, quantity.BinarySI),
		}
	}
	milliCPU := size.VCPUs * 1000
	memoryMiB := int(size.MemoryGiB * 1024 * visibleMemoryShare)
	allocatableMilliCPU := milliCPU - reservedMilliCPU(size.VCPUs)
	allocatableMiB := memoryMiB - reservedMiB(size.MemoryGiB, maxPods) - evictionMiB
	return corev1.NodeStatus{
		Capacity:    amounts(milliCPU, memoryMiB),
		Allocatable: amounts(allocatableMilliCPU, allocatableMiB),
	}
}

// reservedMilliCPU is what AKS keeps: 60 of the first core, 40 of the second, 20 of the next two and 10 of each other.
func reservedMilliCPU(vCPUs int) int {
	second := min(vCPUs-1, 1)
	thirdAndFourth := min(max(vCPUs-2, 0), 2)
	others := max(vCPUs-4, 0)
	return 60 + 40*second + 20*thirdAndFourth + 10*others
}

// reservedMiB is what AKS keeps: 20 for each pod and 50 more, but at most a quarter of the memory.
func reservedMiB(memoryGiB float64, maxPods int) int {
	return min(20*maxPods+50, int(memoryGiB*1024/4))
}
