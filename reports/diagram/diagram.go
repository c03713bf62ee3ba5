// Package diagram draws a history as a sequence diagram on a time axis. It is an HTML list rather
// than a picture, so that its text wraps, breaks across printed pages and can be read aloud.
package diagram

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Style is the style sheet that a page with diagrams needs. Its colours follow the page's color-scheme.
//
//go:embed diagram.css
var Style template.CSS

// Options choose what a diagram shows. The zero value suits a page with a single diagram.
type Options struct {
	// Rows is the most events to draw. It defaults to 200.
	Rows int
	// Subjects are the intents or transactions that violations name. They are the last to be left out.
	Subjects []string
	// Start, if set, labels the axis with times of day, in its zone, in place of seconds.
	Start time.Time
	// Grain, if set, is the precision of those times. Neither they nor the pauses are shown more finely.
	Grain time.Duration
	// Inferred marks, by index into the history's events, those that were deduced and not recorded.
	Inferred map[int]bool
}

const (
	maxLabel = 200
	// A pause is drawn from minPause on. Pauses are to scale, the longest being pauseHeight ems.
	minPause    = 200 * time.Millisecond
	pauseHeight = 3.6
)

// Draw returns the diagram of a history, or nothing if nothing happened in it.
func Draw(h history.History, opts Options) template.HTML {
	all := steps(h, opts)
	if len(all) == 0 {
		return ""
	}
	shown := choose(all, cmp.Or(opts.Rows, 200))
	c := canvas{start: opts.Start, grain: opts.Grain, lanes: lanesOf(h.Inputs.Kind, all), longest: time.Second}
	for i := 1; i < len(shown); i++ {
		c.longest = max(c.longest, all[shown[i]].at-all[shown[i-1]].at)
	}
	c.header()
	last := -1
	for _, i := range shown {
		var pause time.Duration
		if last >= 0 {
			pause = all[i].at - all[last].at
		}
		c.gap(all[last+1:i], pause)
		c.row(all[i])
		last = i
	}
	c.gap(all[last+1:], 0)
	c.WriteString("</ol>")
	if len(shown) < len(all) {
		fmt.Fprintf(&c, "<figcaption>%s of %s are drawn: the findings, the faults and what lies nearest to them.</figcaption>",
			plain.Number(len(shown)), plain.Count(len(all), "step"))
	}
	c.WriteString("</figure>")
	return template.HTML(c.String())
}

// lanesOf returns a kind's first three lanes, and any other that a step touches.
func lanesOf(kind history.Kind, all []step) []lane {
	if kind != history.KindIngest {
		return []lane{channel, relay, core}
	}
	return slices.DeleteFunc([]lane{provider, pipeline, postgres, kafka, redis}, func(l lane) bool {
		return (l == kafka || l == redis) && !slices.ContainsFunc(all, func(s step) bool { return s.from == l || s.to == l })
	})
}

type canvas struct {
	strings.Builder
	start   time.Time
	grain   time.Duration
	lanes   []lane
	longest time.Duration
}

func (c *canvas) header() {
	class, unit := "sequence", "Seconds"
	if !c.start.IsZero() {
		class, unit = "sequence clock", c.start.Format("MST")
	}
	fmt.Fprintf(c, `<figure class="%s" style="--lanes:%d" aria-label="Sequence diagram" tabindex="0"><header aria-hidden="true"><div><span>%s</span>`,
		class, len(c.lanes), html.EscapeString(unit))
	for _, l := range c.lanes {
		fmt.Fprintf(c, "<b>%s</b>", l)
	}
	c.WriteString("</div></header><ol>")
}

func (c *canvas) gap(skipped []step, pause time.Duration) {
	var words []string
	if len(skipped) > 0 {
		words = append(words, plain.Count(len(skipped), "step")+" left out")
	}
	switch {
	case pause < max(minPause, c.grain):
	case c.grain > time.Millisecond:
		words = append(words, plain.About(pause, c.grain)+" later")
	default:
		words = append(words, plain.Duration(pause)+" later")
	}
	if len(words) > 0 {
		fmt.Fprintf(c, `<li class="gap" style="min-height:%.1fem"><small>%s</small>`,
			pauseHeight*pause.Seconds()/c.longest.Seconds(), strings.Join(words, ", "))
	}
}

func (c *canvas) row(s step) {
	when := fmt.Sprintf("%.3f", s.at.Seconds())
	if !c.start.IsZero() {
		when = plain.Clock(c.start.Add(s.at), c.grain)
	}
	from, to := slices.Index(c.lanes, s.from), slices.Index(c.lanes, s.to)
	shape, spoken := "right", fmt.Sprintf("%s to %s", s.from, s.to)
	switch {
	case from < 0 || to < 0:
		shape, spoken, from, to = "across", "All", 0, len(c.lanes)-1
	case from == to:
		shape, spoken = "on", string(s.from)
	case s.tone == fault:
		shape, spoken = "between", fmt.Sprintf("Between %s and %s", s.from, s.to)
	case from > to:
		shape = "left"
	}
	label := html.EscapeString(plain.Clip(plain.Line(s.label), maxLabel))
	if s.inferred {
		shape, label = shape+" inferred", label+" (inferred)"
	}
	if s.times > 1 {
		label += " ×&nbsp;" + plain.Number(s.times)
	}
	fmt.Fprintf(c, "\n"+`<li><time>%s</time><p class="%s" style="--a:%d;--b:%d"><i>%s: </i><span>%s</span>`,
		when, strings.TrimSpace(shape+" "+string(s.tone)), min(from, to), max(from, to), spoken, label)
}
