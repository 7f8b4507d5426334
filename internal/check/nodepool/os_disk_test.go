package nodepool

import (
	"testing"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

// E4d_v5 has a temp disk of 150 GiB, which is 161 decimal GB. D16s_v3 has a cache of 400 GiB, and trusted launch takes 1.
func TestOSDiskRefused(t *testing.T) {
	e4 := only("Standard_E4d_v5")
	checktest.Run(t, osDiskRefused, []checktest.Case{
		{Name: "it fits", Inputs: withClass("osDiskSizeGB: 150", e4)},
		{
			Name:   "NAP takes GB for GiB, and no size would be left without this one",
			Inputs: withClass("osDiskSizeGB: 160", e4),
			Want:   wants(checktest.Error("On E4d_v5", "150 GiB. Set osDiskSizeGB to 150.")),
		},
		{
			Name:   "160 GiB is 171 GB, which D16s_v3 has",
			Inputs: withClass("osDiskSizeGB: 160", only("Standard_E4d_v5", "Standard_D16s_v3")),
			Want:   wants(checktest.Error("maxsize Gt 170; or set osDiskSizeGB to 150.")),
		},
		{Name: "above the label NAP asks for a managed disk", Inputs: withClass("osDiskSizeGB: 162", e4)},
		{Name: "the whole cache", Inputs: withClass("osDiskSizeGB: 400", checktest.OnlyDsv3)},
		{
			Name:   "the whole cache with trusted launch",
			Inputs: withClass("osDiskSizeGB: 400, security: {trustedLaunch: {vtpm: true}}", checktest.OnlyDsv3),
			Want:   wants(checktest.Error("holds 399 GiB", "osDiskSizeGB to 399.")),
		},
		{
			Name:   "B20ms has a cache of 30 GiB, the least that a class may ask for",
			Inputs: withClass("osDiskSizeGB: 32", only("Standard_B20ms")),
			Want:   wants(checktest.Error("Set osDiskSizeGB to 30.")),
		},
	})
}

// The default disk has 128 GiB. D2s_v3 has a cache of 50 GiB, D8s_v3 one of 200, and D2s_v5 no local disk. B20ms has a
// cache of 30 GiB, which hides its temp disk of 160 from NAP.
func TestOSDiskFallsBack(t *testing.T) {
	nodefit := fit.Options{Provider: fit.Nodefit}
	asksFor := func(diskType string) []input.File {
		const metadata = "kind: AKSNodeClass\nmetadata: {"
		annotations := "annotations: {" + v1beta1.OSDiskAnnotation + ": " + diskType + "}, "
		return files(edited(checktest.Pool(only("Standard_D2s_v3")), metadata, metadata+annotations))
	}
	checktest.Run(t, osDiskFallsBack, []checktest.Case{
		{Name: "it fits", Inputs: requiring(only("Standard_D8s_v3"))},
		{
			Name:   "one size is too small",
			Inputs: requiring(only("Standard_D2s_v3", "Standard_D8s_v3")),
			Want:   wants(checktest.Info("On 1 of 2 usable sizes", "maxsize Gt 136; or set osDiskSizeGB to 50.")),
		},
		{
			Name:   "no size of the B family would be left",
			Inputs: requiring(require("sku-family", "In", "B")),
			Want:   wants(checktest.Info("cost extra. An ephemeral OS disk needs other sizes")),
		},
		{
			Name: "the pool asks for a local disk, but too small a one",
			Inputs: requiring(
				only("Standard_D2s_v3", "Standard_D8s_v3"),
				require("sku-storage-ephemeralos-maxsize", "Gt", "40"),
			),
			Want: wants(checktest.Warning("Gt 40, which is not enough. Add the requirement", "maxsize Gt 136")),
		},
		{
			Name:   "the class asks for ephemeral disks",
			Inputs: asksFor(fit.Ephemeral),
			Want:   wants(checktest.Warning("NAP does not read")),
		},
		{Name: "no local disk", Inputs: requiring(only("Standard_D2s_v5")), Want: wants(checktest.Info())},
		{
			Name:   "a hidden disk",
			Inputs: requiring(only("Standard_B20ms")),
			Want:   wants(checktest.Info("B20ms the disk would fit")),
		},
		{Name: "nodefit finds the hidden disk", Inputs: requiring(only("Standard_B20ms")), Options: nodefit},
		{
			Name:    "nodefit only notes it",
			Inputs:  requiring(only("Standard_D2s_v3")),
			Options: nodefit,
			Want:    wants(checktest.Info()),
		},
		{Name: "the class asks for managed disks", Inputs: asksFor(fit.Managed)},
	})
}

// E4d_v5 holds a disk of 150 GiB, and NAP takes it for 161. E8d_v5 holds 300 GiB, and NAP takes it for 322.
func TestAnEditOfOneClassIsNotTakenForAnothers(t *testing.T) {
	pool := func(name, size, class string) input.File {
		const format = `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %s}, spec: {template: {spec:
			{nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass, name: %s}, requirements: [%s]}}}}`
		return fixture.Text(name+".yaml", format, name, class, only(size))
	}
	withDisk := func(name, size, gib string) input.File {
		return fixture.Pool(name, only(size), "", "osDiskSizeGB: "+gib)
	}
	to150 := checktest.Error("Set osDiskSizeGB to 150.")
	checktest.Run(t, osDiskRefused, []checktest.Case{
		{
			Name:   "two pools of one class",
			Inputs: files(withDisk("a", "Standard_E4d_v5", "160"), pool("b", "Standard_E4d_v5", "a")),
			Want:   wants(to150, to150),
		},
		{
			Name: "the same edit of two classes, and another edit of a third",
			Inputs: files(
				withDisk("a", "Standard_E4d_v5", "160"),
				withDisk("b", "Standard_E4d_v5", "155"),
				withDisk("c", "Standard_E8d_v5", "320"),
			),
			Want: wants(to150, to150, checktest.Error("Set osDiskSizeGB to 300.")),
		},
	})
}
