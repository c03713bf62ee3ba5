package reports

import (
	"html/template"
	"io"

	"github.com/indoubt/indoubt/reports/folder"
)

const pageText = `<html lang="en"><meta charset="utf-8"><title>{{.Heading}}</title><h1>{{.Heading}}</h1><p>{{.Statement}}
<ul>{{range .Scenarios}}<li>{{.Verdict}} {{.Title}} {{.Reason}}{{range .Violations}}<p>{{.Check}}: {{.Message}}{{end}}{{end}}</ul>
`

func writePage(w io.Writer, _ Record, r Report) error {
	if _, err := io.WriteString(w, "<!doctype html>\n"+folder.Mark+"\n"); err != nil {
		return err
	}
	return template.Must(template.New("page").Parse(pageText)).Execute(w, r)
}
