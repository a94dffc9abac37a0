package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	linkPattern    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	codePattern    = regexp.MustCompile("(?ms)^```.*?^```|`[^`\n]*`")
	headingPattern = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor    = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkLeadsSomewhereAndEveryPageIsListed(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	readme, _ := os.ReadFile("../README.md")
	for _, page := range append(pages, "../README.md") {
		if !strings.Contains(string(readme), "(docs/"+page+")") && page != "../README.md" {
			t.Errorf("the README does not list %s", page)
		}
		content, _ := os.ReadFile(page)
		for _, link := range linkPattern.FindAllStringSubmatch(codePattern.ReplaceAllString(string(content), ""), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !hasAnchor(target, link[2]) {
				t.Errorf("%s: the link %s leads nowhere", page, link[0])
			}
		}
	}
}

func hasAnchor(page, anchor string) bool {
	content, _ := os.ReadFile(page)
	for _, heading := range headingPattern.FindAllStringSubmatch(string(content), -1) {
		if strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
