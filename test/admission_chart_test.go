package test

import (
	"bytes"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/cluster"
	"github.com/nodefit/nodefit/test/fixture"
)

// An upgrade keeps the certificate, the controller can touch no other, and nothing of the webhook outlasts the release.
func TestTheWebhooksObjectsFollowTheRelease(t *testing.T) {
	t.Parallel()
	s := newWebhookStage(t, sandbox.Options{Time: 5}, watchAndDeny, demoCluster(t))
	r := s.startWebhook()
	s.untilTrusted()
	r.kill()
	authority := s.secret().Data["ca.crt"]
	s.install("watchOnly.enabled=true,admission.mode=warn")
	bundle := s.configuration().Webhooks[0].ClientConfig.CABundle
	if !bytes.Equal(s.secret().Data["ca.crt"], authority) || !bytes.Equal(bundle, authority) {
		t.Error("the upgrade has undone the certificate")
	}

	for _, request := range []string{
		"list secrets",
		"create secrets",
		"update secrets/other",
		"update validatingwebhookconfigurations/other",
		"update nodepools",
	} {
		asked := "auth can-i -n kube-system --as=system:serviceaccount:kube-system:nodefit " + request
		wantOutput(t, s.kubectl(input.File{}, strings.Fields(asked)...), "(?m)^no$")
	}

	uninstall := exec.Command(needProgram(t, cluster.Tool, "helm"), "uninstall", "nodefit", "-n", "kube-system")
	uninstall.Env = []string{"HOME=" + s.Folder, "KUBECONFIG=" + s.Kubeconfig}
	fixture.Must(uninstall.Output())(t)
	configuration := &admissionregistrationv1.ValidatingWebhookConfiguration{}
	for _, object := range []client.Object{configuration, &corev1.Secret{}, &corev1.Service{}} {
		if err := s.Get(t.Context(), admissionKey, object); !apierrors.IsNotFound(err) {
			t.Errorf("the %T is left: %v", object, err)
		}
	}
}

// renderChart takes values as YAML, and gives the manifests or Helm's error.
func renderChart(t *testing.T, release, values string) (output string, ok bool) {
	cmd := exec.Command(
		needProgram(t, cluster.Tool, "helm"),
		"template",
		release,
		cluster.ChartPath(),
		"-n",
		"ops",
		"-f",
		"-",
	)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	cmd.Stdin = strings.NewReader(values)
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

func TestAdmissionValues(t *testing.T) {
	t.Parallel()
	const certManager = "admission: {mode: warn, certManager: {enabled: true, issuerRef: {kind: ClusterIssuer, name: ours}}}"
	for name, c := range map[string]struct {
		values    string
		fails     bool
		want, not string
	}{
		"the default":        {values: "{}", want: "kind: Deployment", not: "admission"},
		"a bare off":         {values: "admission: {mode: off}", want: "kind: Deployment", not: "admission"},
		"an older release's": {values: "admission: null", want: "kind: Deployment", not: "admission"},
		"an unknown mode":    {values: "admission: {mode: block}", fails: true, want: "admission.mode"},
		"the operator alone": {
			values: "{admission: {mode: warn}, provider: {enabled: false}, nodePools: {enabled: true}}",
			fails:  true,
			want:   "admission.mode needs provider or watchOnly",
		},
		"exempt users": {values: "admission: {mode: deny, exemptUsers: ['a, b']}", want: `"--admission-exempt-user=a, b"`},
		"alerts": {
			values: "{admission: {mode: warn}, prometheusRule: {enabled: true}}",
			want:   "(?s)NodefitAdmissionNotJudging.*NodefitAdmissionCertificateEnding",
		},
		"an issuer of the user's": {
			values: certManager,
			want:   `issuerRef: \{"kind":"ClusterIssuer","name":"ours"\}`,
			not:    `kind: Issuer|kind: Secret|\[secrets\]|\[validatingwebhookconfigurations\]|--admission-service`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			output, ok := renderChart(t, "nodefit", c.values)
			if ok == c.fails || !regexp.MustCompile(c.want).MatchString(output) {
				t.Errorf("rendered: %t; want %s in:\n%.2000s", ok, c.want, output)
			}
			if found := regexp.MustCompile(c.not).FindString(output); found != "" {
				t.Errorf("it has %q", found)
			}
		})
	}
}

// cert-manager's objects find each other by name, also in a release whose name is too long and wrong for a Service.
func TestCertManagersChainIsWhole(t *testing.T) {
	t.Parallel()
	release := "9." + strings.Repeat("a", 51)
	output, ok := renderChart(t, release, "admission: {mode: deny, certManager: {enabled: true}}")
	if !ok {
		t.Fatal(output)
	}
	objects := map[string]*doc.Node{}
	for _, object := range fixture.Must(fixture.Text("chart.yaml", "%s", output).Documents())(t) {
		objects[object.Get("kind").Str()+"/"+object.At("metadata.name").Str()] = object
	}
	name := "nodefit-9-" + strings.Repeat("a", 43) + "-admission" // 63 characters
	configuration := objects["ValidatingWebhookConfiguration/"+name]
	certificate := objects["Certificate/"+name]
	issuer := objects["Issuer/"+certificate.At("spec.issuerRef.name").Str()]
	authority := objects["Certificate/"+name+"-ca"]
	mounted := objects["Deployment/"+release].At("spec.template.spec.volumes[0].secret.secretName")
	for what, pair := range map[string][2]string{
		"the service":   {configuration.At("webhooks[0].clientConfig.service.name").Str(), objects["Service/"+name].At("metadata.name").Str()},
		"the injection": {configuration.Get("metadata", "annotations", "cert-manager.io/inject-ca-from").Str(), "ops/" + name},
		"the host":      {certificate.At("spec.dnsNames[0]").Str(), name + ".ops.svc"},
		"the mount":     {mounted.Str(), certificate.At("spec.secretName").Str()},
		"the CA":        {issuer.At("spec.ca.secretName").Str(), authority.At("spec.secretName").Str()},
		"its issuer":    {objects["Issuer/"+authority.At("spec.issuerRef.name").Str()].Get("kind").Str(), "Issuer"},
	} {
		if pair[0] == "" || pair[0] != pair[1] {
			t.Errorf("%s: %q against %q", what, pair[0], pair[1])
		}
	}
}

func TestAdmissionFlagsAreChecked(t *testing.T) {
	t.Parallel()
	const watching = "--watch-only -g platform -n demo "
	for flags, want := range map[string]string{
		watching + "--admission=block":                                             `off, warn or deny, not "block"`,
		watching + "--admission=warn":                                              "needs --admission-cert-dir",
		"--node-pools --admission=warn":                                            "needs the provider or --watch-only",
		watching + "--admission=warn --admission-cert-dir=. --admission-service=x": `NAMESPACE/NAME, not "x"`,
	} {
		cmd := exec.Command("nodefit", strings.Fields("controller "+flags)...)
		cmd.Env = []string{"HOME=" + t.TempDir()}
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v: %s", flags, err, out)
		}
	}
}
