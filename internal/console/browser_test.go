package console_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tutti/tutti/internal/console"
	"github.com/tutti/tutti/internal/testenv"
)

var screenshots = flag.String("screenshots", "", "a folder in which to leave pictures of the pages, in light and dark")

// A browser is a headless Chromium that is signed in, and is worked by keyboard alone.
type browser struct {
	*testing.T
	ctx context.Context
	url string
}

// newBrowser fails the test if a page's script throws, or breaks the content security policy.
func newBrowser(t *testing.T, r *rig) *browser {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WindowSize(1360, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(90 * time.Second),
	}
	for _, name := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage"} {
		options = append(options, chromedp.Flag(name, true))
	}
	allocator, quit := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	var listening sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		quit()
		listening.Wait()
	})
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if (m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleException) && !strings.Contains(m.Text, "Failed to load resource") { // a refusal that a test asks for
				t.Errorf("the browser says: %s", m.Text)
			}
		}
	})
	b := &browser{t, ctx, r.url}
	b.do(chromedp.EmulateViewport(1360, 900), chromedp.Navigate(console.SignInURL(r.url, "/", token)))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	check(b, chromedp.Do(b.ctx, steps...))
}

func (b *browser) open(page string) {
	b.Helper()
	b.do(chromedp.Navigate(b.url + console.Prefix + page))
}

// await waits for a script to give true. One that fails, as a page is being left, gives false.
func (b *browser) await(what, script string) {
	b.Helper()
	var holds bool
	defer func() {
		if !holds {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.body.innerText.replace(/\s+/g, " ").slice(0, 1500)`))
			b.Logf("the page says:\n%s", text)
		}
	}()
	testenv.Await(b, what, func() bool {
		holds, _ = chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !document.querySelector("[aria-busy]") && Boolean(`+script+")"))
		return holds
	})
}

// find is a script for the first element that a selector finds with a text in it.
func find(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].find(e => e.textContent.replace(/\s+/g, " ").includes(%q))`, selector, text)
}

func (b *browser) sees(selector, text string) {
	b.Helper()
	b.await(fmt.Sprintf("%q in %s", text, selector), find(selector, text))
}

func (b *browser) focus(selector, text string) {
	b.Helper()
	b.await("the focus on "+selector+" "+text, `(e => (e?.focus(), e?.select?.(), e === document.activeElement))(`+find(selector, text)+")")
}

func (b *browser) keys(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *browser) press(selector, text string) {
	b.Helper()
	b.focus(selector, text)
	b.keys(kb.Enter)
}

// fill replaces what a field holds.
func (b *browser) fill(selector, text string) {
	b.Helper()
	b.focus(selector, "")
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	check(b, err)
}

// submit fills a field, and presses Enter in it.
func (b *browser) submit(selector, text string) {
	b.Helper()
	b.fill(selector, text)
	b.keys(kb.Enter)
}

// flaws finds what a designer, or someone who cannot see the page, would object to.
const flaws = `(() => {
	const found = [];
	if (document.documentElement.scrollWidth > innerWidth) found.push("the page is wider than the window");
	for (const e of document.querySelectorAll("input:not([type=hidden]), select, textarea"))
		if (!e.labels.length && !e.ariaLabel) found.push("no label: " + e.outerHTML);
	for (const text of document.querySelectorAll(".diagram rect ~ text")) {
		const inner = text.getBBox(), outer = text.parentNode.querySelector("rect").getBBox();
		if (inner.x < outer.x || inner.x + inner.width > outer.x + outer.width) found.push("clipped: " + text.textContent);
	}
	const ids = [...document.querySelectorAll("[id]")].map(e => e.id);
	return found.concat(ids.filter((id, i) => ids.indexOf(id) !== i).map(id => "the id is used twice: " + id));
})()`

// look checks the page for flaws, and takes its picture if that is asked for.
func (b *browser) look(name string) {
	b.Helper()
	found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](flaws))
	if err != nil || len(found) > 0 {
		b.Errorf("%s: %q %v", name, found, err)
	}
	if *screenshots == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		check(b, err)
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		check(b, err)
		check(b, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o644))
	}
}
