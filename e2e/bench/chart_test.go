package bench

import (
	"fmt"
	"strings"
)

// The chart's layout, in pixels.
const (
	panelWidth, labelWidth, barWidth = 440, 180, 150
	barStep, titleHeight, margin     = 20, 44, 16
)

type bar struct {
	label, text string
	value       float64
	wrong       bool
}

// chart draws one panel of bars for each work, each on a linear scale of its own.
func chart(all []*results) string {
	titles := []string{instantClick, siteSearch, slowClick, tableRead, tableClick, "Server memory after that page"}
	panelHeight := titleHeight + barStep*len(all)
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="system-ui, sans-serif" font-size="12" fill="#22302e" role="img">
<title>Median time and memory of each server. Shorter is better.</title>
<rect width="100%%" height="100%%" rx="8" fill="#fff"/>
`, 2*panelWidth+margin, len(titles)/2*panelHeight+margin)
	for i, title := range titles {
		var bars []bar
		for _, r := range all {
			switch rounds := r.series[title]; {
			case len(rounds) == 0:
				bars = append(bars, bar{r.server.name, fmt.Sprintf("%.0f MiB", r.memory), r.memory, false})
			case rounds.wrong() > 0:
				bars = append(bars, bar{r.server.name, fmt.Sprintf("wrong in %d of %d", rounds.wrong(), len(rounds)), rounds.ms(), true})
			default:
				bars = append(bars, bar{r.server.name, fmt.Sprintf("%.0f ms", rounds.ms()), rounds.ms(), false})
			}
		}
		fmt.Fprintf(&svg, "<g transform=\"translate(%d %d)\">\n%s</g>\n", margin+i%2*panelWidth, i/2*panelHeight, panel(title, bars))
	}
	return svg.String() + "</svg>\n"
}

func panel(title string, bars []bar) string {
	longest := 1.0
	for _, b := range bars {
		longest = max(longest, b.value)
	}
	text := fmt.Sprintf("<text y=\"%d\" font-size=\"14\" font-weight=\"600\">%s</text>\n", titleHeight-12, title)
	for i, b := range bars {
		paint := `fill="#a9b4b2"`
		if b.wrong {
			paint = `fill="none" stroke="#b3402a" stroke-dasharray="3 2"`
		} else if i == 0 {
			paint = `fill="#16806f"`
		}
		top, width := titleHeight+i*barStep, max(b.value/longest*barWidth, 1)
		text += fmt.Sprintf("<text y=\"%d\">%s</text><rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"14\" %s/><text x=\"%.1f\" y=\"%[1]d\">%[8]s</text>\n",
			top+11, b.label, labelWidth, top, width, paint, labelWidth+width+6, b.text)
	}
	return text
}
