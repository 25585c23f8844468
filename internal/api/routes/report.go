package routes

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/milou-robot/milou/internal/api/desk"
	"github.com/milou-robot/milou/internal/view/report"
)

type reportRequest struct {
	Period string `query:"period" maxLength:"100" doc:"As in today, yesterday, 7d or 2027-03."`
	From   string `query:"from" maxLength:"100" doc:"In place of a period, its first day or time."`
	To     string `query:"to" maxLength:"100" doc:"Its last day, or its end."`

	Format     string `query:"format" enum:"html,csv" default:"html"`
	Table      string `query:"table" maxLength:"100" doc:"Which table the CSV holds."`
	Semicolons bool   `query:"semicolons" doc:"Write the CSV with semicolons and decimal commas."`
}

func (a *api) reportRoute() {
	busy := make(chan struct{}, 1) // a long report takes seconds, and much memory
	handle(a, route{
		id: "report", pattern: "GET /report", summary: "Get the report of a period, as a page or as CSV",
		more: "One report is made at a time.",
		adjust: func(op *huma.Operation) {
			text := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
			op.Responses["200"].Content = map[string]*huma.MediaType{"text/html": text, "text/csv": text}
		},
	}, func(ctx context.Context, in *reportRequest) (*huma.StreamResponse, error) {
		period, err := report.ParsePeriod(in.Period, in.From, in.To, a.desk.Watch.Now())
		if err != nil {
			return nil, desk.Refuse(http.StatusUnprocessableEntity, "query.period", "%v", err)
		}
		form := report.CSV{Table: cmp.Or(in.Table, report.Tables()[0]), Semicolons: in.Semicolons}
		if err := form.Check(); err != nil {
			return nil, desk.Refuse(http.StatusUnprocessableEntity, "query.table", "%v", err)
		}

		select {
		case busy <- struct{}{}:
			defer func() { <-busy }()
		case <-ctx.Done():
			return nil, desk.Refuse(http.StatusServiceUnavailable, "", "another report is being made; try again")
		}
		made, err := report.Make(report.Logged(a.log, period), period)
		if err != nil {
			return nil, desk.Refuse(http.StatusServiceUnavailable, "", "the history cannot be read: %v", err)
		}
		return &huma.StreamResponse{Body: func(ctx huma.Context) { writeReport(ctx, made, in.Format, form) }}, nil
	})
}

// writeReport writes a report. That fails only if the client has gone.
func writeReport(ctx huma.Context, made *report.Report, format string, form report.CSV) {
	if format == "csv" {
		ctx.SetHeader("Content-Type", "text/csv; charset=utf-8")
		ctx.SetHeader("Content-Disposition", `attachment; filename="milou-`+form.Table+`.csv"`)
		_ = made.WriteCSV(ctx.BodyWriter(), form)
		return
	}
	ctx.SetHeader("Content-Type", "text/html; charset=utf-8")
	ctx.SetHeader("Content-Security-Policy", report.Policy()+"; frame-ancestors 'none'")
	_ = made.WritePage(ctx.BodyWriter())
}
