package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// activeContent matches what would run or load something, and the mark of a value that html/template has rejected.
var activeContent = regexp.MustCompile(`<(img|script|link|iframe)|url\(|ZgotmplZ`)

// In a real browser each page shows its report and loads nothing, and markup in a folder's or a policy's name is text.
func TestPagesKeepMarkupAsText(t *testing.T) {
	const (
		markup = `<img src=x onerror=document.write(6*7)><script>document.write(6*7)</script>`
		folder = "<b>pools"
	)
	chromium := needProgram(t, exec.LookPath, "chromium")
	root := t.TempDir()
	inputs := filepath.Join(root, folder)
	fixture.NoError(t, os.CopyFS(inputs, os.DirFS(examplePath("invisible-policy"))))
	assignments := exampleFile(t, "invisible-policy", "policy-assignments.json")
	writeFile(t, inputs, "policy-assignments.json", replaced(t, assignments, "Storage baseline", markup).Data)

	for _, c := range []struct {
		args []string
		want string
	}{
		{
			args: []string{"check", folder},
			want: `(?s)&lt;b&gt;pools.*&lt;img src=x.*150 sizes.*<td class="policy"><details><summary>✗ policy</summary>`,
		},
		{
			args: []string{"plan", folder, examplePath("workloads"), "--provider", "nodefit"},
			want: `(?s)Planned nodes.*% full`,
		},
		{
			args: []string{"pools", "apply", examplePath("slow-pools"), "--yes"},
			want: `(?s)one by one.*team33.*Succeeded in`,
		},
	} {
		t.Run(c.args[0], func(t *testing.T) {
			cmd := exec.Command("nodefit", append(c.args, "-o", "html")...)
			cmd.Dir = root
			cmd.Env = demoAzure(t, sandbox.Options{Time: 1000}).env()
			dom := render(t, chromium, answerOf(t, cmd))
			if !regexp.MustCompile(c.want).MatchString(dom) {
				_, content, _ := strings.Cut(dom, "<main>")
				t.Errorf("the page does not match %s:\n%.3000s", c.want, content)
			}
			if found := activeContent.FindString(dom); found != "" {
				t.Errorf("the page holds %s", found)
			}
		})
	}
}

// render gives a page's DOM once a browser that can resolve no host has loaded it.
func render(t *testing.T, chromium string, page []byte) string {
	browser := exec.Command(
		chromium,
		"--headless",
		"--no-sandbox",
		"--disable-gpu",
		"--disable-background-networking",
		"--disable-component-update",
		"--host-resolver-rules=MAP * ~NOTFOUND",
		"--user-data-dir="+t.TempDir(),
		"--dump-dom",
		"file://"+writeFile(t, t.TempDir(), "page.html", page),
	)
	return string(fixture.Must(browser.Output())(t))
}
