package main

import (
	"bytes"
	"fmt"
	"html"
)

type bar struct {
	name  string
	reach float64
}

// plot draws how near its goal each measurement came.
func plot(bars []bar) []byte {
	const left, top, row, goalWidth, most = 330, 30, 24, 240, 1.5
	const width = left + goalWidth*most + 60
	height := top + row*len(bars) + 10
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%v" height="%d" font-family="sans-serif" font-size="13" fill="#1c2333">
<title>Each measurement as a share of its goal</title>
<rect width="100%%" height="100%%" fill="#fff"/>
`, width, height)
	for i, b := range bars {
		y, length, colour := top+row*i, goalWidth*min(b.reach, most), "#17803d"
		if b.reach < 1 {
			colour = "#c2690a"
		}
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="16" fill="%s"/>`,
			left-10, y+13, html.EscapeString(b.name), left, y, length, colour)
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d">%.0f%%</text>`+"\n", left+max(length, goalWidth)+6, y+13, 100*b.reach)
	}
	fmt.Fprintf(&svg, `<path d="M%[1]d %[2]dV%[3]d" stroke="#1c2333"/><text x="%[1]d" y="%[4]d" text-anchor="middle">goal</text>
</svg>
`, left+goalWidth, top-6, height-10, top-12)
	return svg.Bytes()
}
