package test

import (
	"bytes"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"testing"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/cluster"
	"github.com/nodefit/nodefit/test/fixture"
)

// admissionName is that of the chart's Service, Secret and webhook configuration.
const admissionName = "nodefit-admission"

var admissionKey = client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: admissionName}

// webhookStage is a stage whose API server calls the chart's webhook. It plays the kubelet, which mounts the Secret, and
// kube-proxy, which picks a replica.
type webhookStage struct {
	*stage
	// mount is the folder in which replicas find the Secret.
	mount string
}

// webhookReplica is a replica, and the port of its webhook.
type webhookReplica struct {
	*replica
	port string
}

// newWebhookStage leaves the Service as the chart has it, so no NodePool may be written until redirectToLoopback.
func newWebhookStage(tb testing.TB, options sandbox.Options, values string, seed ...input.File) *webhookStage {
	s := &webhookStage{stage: newStage(tb, options, values, seed...), mount: tb.TempDir()}
	if len(s.definitions()) == 0 {
		s.installDefinitionsAsAKSDoes()
	}
	return s
}

// redirectToLoopback takes the Service's cluster IP away. The API server still expects a certificate for its name.
func (s *webhookStage) redirectToLoopback() {
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: admissionName}}
	s.patch(
		service,
		`{"spec": {"type": "ExternalName", "externalName": "127.0.0.1", "clusterIP": null, "clusterIPs": null}}`,
	)
}

// startWebhook runs one more replica, with the chart's arguments and some more.
func (s *webhookStage) startWebhook(args ...string) webhookReplica {
	address := freeAddress(s.tb)
	_, port, err := net.SplitHostPort(address)
	fixture.NoError(s.tb, err)
	chartArgs := s.args
	defer func() { s.args = chartArgs }()
	s.args = slices.Concat(chartArgs, args, []string{"--admission-address=" + address, "--admission-cert-dir=" + s.mount})
	return webhookReplica{replica: s.startReplica(), port: port}
}

func (r webhookReplica) kill() {
	_ = r.cmd.Process.Kill() // it may have ended
	_ = r.cmd.Wait()         // it reports the kill
}

func (s *webhookStage) secret() *corev1.Secret {
	secret := &corev1.Secret{}
	fixture.NoError(s.tb, s.Get(s.tb.Context(), admissionKey, secret))
	return secret
}

func (s *webhookStage) configuration() *admissionregistrationv1.ValidatingWebhookConfiguration {
	return named(s.stage, &admissionregistrationv1.ValidatingWebhookConfiguration{}, admissionName)
}

func (s *webhookStage) patchConfiguration(operations string) {
	patch := client.RawPatch(types.JSONPatchType, []byte(operations))
	fixture.NoError(s.tb, s.Patch(s.tb.Context(), s.configuration(), patch))
}

// untilTrusted waits until the webhook configuration has the Secret's CA.
func (s *webhookStage) untilTrusted() {
	s.tb.Helper()
	s.untilTrue("the CA in the webhook configuration", func() bool {
		authority := s.secret().Data["ca.crt"]
		return len(authority) > 0 && bytes.Equal(s.configuration().Webhooks[0].ClientConfig.CABundle, authority)
	})
}

func (s *webhookStage) mountSecret() {
	for name, data := range s.secret().Data {
		writeFile(s.tb, s.mount, name, data)
	}
}

// route sends the API server to a replica, whose metrics are then the stage's.
func (s *webhookStage) route(r webhookReplica) {
	s.patchConfiguration(
		fmt.Sprintf(`[{"op": "add", "path": "/webhooks/0/clientConfig/service/port", "value": %s}]`, r.port),
	)
	s.controller = r.replica
}

// untilJudgedBy routes to a replica, and waits until that one judges.
func (s *webhookStage) untilJudgedBy(r webhookReplica) {
	s.tb.Helper()
	s.untilTrusted()
	s.mountSecret()
	s.route(r)
	const judged = `nodefit_admission_reviews_total\{dry_run="true",outcome="accepted"`
	before := s.metric(judged)
	s.untilTrue("a judgement", func() bool {
		s.kubectlApply(fixture.Pool("probe", "", "", ""), "--dry-run=server")
		return s.metric(judged) > before
	})
}

// kubectlApply gives what the real kubectl prints, and then "refused" or "accepted" for its exit status.
func (s *webhookStage) kubectlApply(file input.File, args ...string) string {
	return s.kubectl(file, append([]string{"apply", "-f", "-"}, args...)...)
}

func (s *webhookStage) kubectl(stdin input.File, args ...string) string {
	cmd := exec.Command(needProgram(s.tb, cluster.Tool, "kubectl"), args...)
	cmd.Env = []string{"HOME=" + s.Folder, "KUBECONFIG=" + s.Kubeconfig}
	cmd.Stdin = bytes.NewReader(stdin.Data)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return string(out) + "refused"
	}
	return string(out) + "accepted"
}

// mustKubectl is for a command that has to succeed.
func (s *webhookStage) mustKubectl(args ...string) {
	s.tb.Helper()
	wantOutput(s.tb, s.kubectl(input.File{}, args...), "accepted$")
}
