package reports_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/reports"
	"github.com/indoubt/indoubt/reports/plain"
)

// tab is a browser tab in which a page's own scripts are off.
type tab struct {
	*testing.T
	ctx context.Context
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, steps...))
}

func (b tab) open(rec reports.Record) {
	b.Helper()
	b.do(chromedp.EmulateViewport(1200, 900), chromedp.Navigate("file://"+filepath.Join(write(b, rec, reports.Options{}), "report.html")))
}

// eval returns the value of an expression as text. In it, $ is the first match of a selector and $$ is all.
func (b tab) eval(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](
		`(($, $$) => String(`+expression+`))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])`))
	must(b, err)
	return strings.Join(strings.Fields(value), " ")
}

func (b tab) want(expression, want string) {
	b.Helper()
	if got := b.eval(expression); got != want {
		b.Errorf("%s\n got %q\nwant %q", expression, got, want)
	}
}

func (b tab) scheme(name string) {
	b.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	})
	must(b, err)
}

func (b tab) fitsAPhone() {
	b.Helper()
	b.do(chromedp.EmulateViewport(360, 700))
	b.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
}

// printed returns the text of each page of the printed report.
func (b tab) printed() []string {
	b.Helper()
	pdf, err := chromedp.Run(b.ctx, chromedp.PrintToPDF())
	must(b, err)
	convert := exec.Command(needs.Tool(b, "pdftotext"), "-", "-")
	convert.Stdin = strings.NewReader(string(pdf))
	text, err := convert.Output()
	must(b, err)
	return strings.Split(string(text), "\f")
}

// faintText lists the text whose contrast with its background is below WCAG's 4.5 to 1.
const faintText = `$$('body *').filter(e => {
	if (![...e.childNodes].some(n => n.nodeType == 3 && n.data.trim())) return false
	const light = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => c / 255)
		.map(c => c <= .04045 ? c / 12.92 : ((c + .055) / 1.055) ** 2.4).reduce((sum, c, i) => sum + c * [.2126, .7152, .0722][i], .05)
	let behind = e
	while (getComputedStyle(behind).backgroundColor == 'rgba(0, 0, 0, 0)') behind = behind.parentElement
	const ratio = light(getComputedStyle(e).color) / light(getComputedStyle(behind).backgroundColor)
	return Math.max(ratio, 1 / ratio) < 4.5
}).map(e => e.textContent)`

func TestThePageInChromium(t *testing.T) {
	t.Parallel()
	const patience = 5 * time.Minute // also for Chromium's start, which chromedp allows only 20 s
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.WSURLReadTimeout(patience), chromedp.ExecPath(needs.Tool(t, "chromium")), chromedp.NoSandbox, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	must(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(t, err)
	t.Run("passing", func(t *testing.T) { usePassingPage(tab{t, ctx}) })
	t.Run("failing", func(t *testing.T) { useFailingPage(tab{t, ctx}) })
	t.Run("pipeline", func(t *testing.T) { usePipelinePage(tab{t, ctx}) })
	t.Run("hostile", func(t *testing.T) { useHostilePage(tab{t, ctx}) })
}

func usePassingPage(b tab) {
	b.open(record(passing("healthy"), skipped("lookup")))
	b.want(`$('h1').innerText`, "PASS payments-hub")
	b.want(`$('.counts').innerText`, "Passed 1 Failed 0 Inconclusive 0 Skipped 1 Waived 0")
	b.want(`$$('.matrix tbody tr').filter(row => !row.querySelector('.held')).map(row => row.querySelector('code').innerText + ' ' + row.cells[1].innerText)`, "wrong-code –")
	b.want(`$('.sequence').checkVisibility()`, "false")
	b.want(`/proved|proven|compliant/i.test(document.body.textContent)`, "false")
	pages := b.printed()
	for _, want := range []string{"PASS", "not a built-in system", "2027-01-02 12:00:00 UTC", "What was not tested"} {
		if !strings.Contains(strings.Join(strings.Fields(pages[0]), " "), want) {
			b.Errorf("page one lacks %q:\n%s", want, pages[0])
		}
	}
	if !strings.Contains(strings.Join(pages[1:], ""), "Posted rent") {
		b.Error("a folded scenario was not printed")
	}
	b.do(chromedp.Focus(chromedp.CSS(".scenario summary")), chromedp.KeyEvent("\r"))
	b.want(`$('.sequence').checkVisibility()`, "true")
	b.want(`$('.story').innerText`, "“rent” (50,000 KRW) was sent and answered 0000 (posted). Core banking received 1 call and made 1 posting.")
	b.fitsAPhone()
}

func useFailingPage(b tab) {
	b.open(mixed())
	b.want(`$('h1').innerText`, "FAIL payments-hub")
	b.want(`$$('.scenario h3').map(e => e.innerText)`, "reply-lost,cut,old-retry,slow,healthy,lookup")
	b.want(`$('#reconciliation tfoot').innerText`, "All 4 4 6 6 0 2 0 2")
	b.want(`$$('.scenario')[3].querySelectorAll('.sequence').length`, "2")
	b.want(`$$('a[href^="#"]').filter(a => !$(a.hash)).length`, "0")
	b.want(`performance.getEntriesByType('resource').length`, "0")
	b.do(chromedp.Click(chromedp.CSS(".matrix a.fail")), chromedp.WaitVisible(chromedp.CSS(":target")))
	b.want(`$(':target .again code').innerText`, "indoubt run --target hub.yaml --only '^reply-lost$' --seed 7")
	b.want(`$(':target .faults tbody').innerText`, "reset on the core link, after the commit At 0.006 s: sent RST")
	b.want(`$(':target .alarm span').innerText`, "Second posting of rent, 50,000 KRW")
	b.scheme("dark")
	b.want(`getComputedStyle(document.body).backgroundColor`, "rgb(21, 24, 29)")
	b.want(faintText, "")
	b.scheme("light")
	b.want(faintText, "")
	b.fitsAPhone()
}

func usePipelinePage(b tab) {
	b.open(verify(b, "testdata/format-1/pipeline", nil).Record)
	b.want(`$$('#reconciliation tbody tr').map(row => row.innerText)`, "USD 5 524 525 26,547.26 26,867.26 27,827.26 528 2 0")
	b.want(`$$('#reconciliation .fail').length`, "4")
	b.want(`$$('.scenario.fail .sequence header')[0].innerText`, "Seconds Provider Pipeline PostgreSQL Kafka")
	b.fitsAPhone()
}

func useHostilePage(b tab) {
	b.open(hostileRecord())
	b.want(`$$('script, img, a[href^=javascript]').length + ' ' + $$('style').length`, "0 1")
	b.want(`$('.scenario h3').textContent`, plain.Clip(plain.Line(hostile), 160))
	b.want(`$('.output pre').textContent`, strings.Join(strings.Fields(plain.Block(hostile)), " "))
	b.fitsAPhone()
}
