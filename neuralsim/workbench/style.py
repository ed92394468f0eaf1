"""The look of the page: the diagrams' colours, and type that reads from the back of a room."""

from neuralsim.drawing import palette

ICON = (
    f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="{palette.BLUE}">'
    f'<path d="M6 6 24 16 6 26" fill="none" stroke="{palette.VERMILION}" stroke-width="3"/>'
    '<circle cx="6" cy="6" r="5"/><circle cx="6" cy="26" r="5"/><circle cx="24" cy="16" r="7"/>'
    "</svg>"
)

_COLOURS = ("INK", "GREY", "FAINT", "PAPER", "BLUE", "VERMILION", "GREEN")
_VARIABLES = " ".join(f"--{name.lower()}: {getattr(palette, name)};" for name in _COLOURS)

CSS = (
    f":root {{ {_VARIABLES} }}"
    + """
body { color: var(--ink); font-size: 15px; }
.nicegui-content { height: 100vh; padding: 0; gap: 0; align-items: stretch; }
header { display: flex; align-items: center; height: 50px; flex: none;
         background: var(--ink); color: white; }
header .q-tab { min-height: 50px; padding: 0 22px; }
header .q-tab__label { font-size: 17px; }
header .q-tab__indicator { height: 4px; color: #56b4e9; }
.brand { width: 260px; padding-left: 16px; font-size: 22px; font-weight: 500; }

.view { display: grid; grid-template-columns: 260px minmax(480px, 1fr) var(--right, 260px);
        grid-template-rows: minmax(440px, 1fr); flex: 1; min-height: 0; }
.side { display: flex; flex-direction: column; gap: 8px; padding: 4px 16px 16px;
        overflow: hidden auto; background: var(--paper); }
.side > * { flex: none; }
.stage { display: flex; flex-direction: column; min-width: 0; padding: 10px 16px 8px; }
.tools { display: flex; flex-wrap: wrap; align-items: center; gap: 6px; }
.tool { font-size: 15px; padding: 4px 12px; }
.tool.q-btn--unelevated { min-width: 104px; }
.q-btn .on-left { margin-right: 6px; }

.form { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 8px; }
.form > * { grid-column: span 2; }
.form > .half { grid-column: span 1; }
.form .q-btn, .wide { width: 100%; }
.side .q-btn .q-icon { font-size: 19px; }
.q-field { font-size: 16px; }
.q-field--dense .q-field__label { font-size: 16px; color: var(--grey); }
.q-select .q-field__native { flex-wrap: nowrap; white-space: nowrap; overflow: hidden; }
.q-textarea textarea { font-family: monospace; font-size: 15px; resize: none; }
.heading { margin-top: 10px; font-weight: 700; overflow-wrap: anywhere; }
.note, .status { color: #4d545d; font-size: 14px; overflow-wrap: anywhere; }
.signal { display: flex; align-items: center; gap: 12px; }
.signal .q-field { flex: 1; min-width: 0; }
.caption { display: flex; justify-content: space-between; align-items: baseline; gap: 16px; }

.picture { position: relative; flex: 1; min-height: 0; user-select: none; }
.plane > svg, .diagram { position: absolute; inset: 0; width: 100%; height: 100%; }
.diagram { --zoom: 1; --side: calc(100% * var(--zoom)); }
.diagram > svg { position: absolute; margin: auto; width: var(--side); height: var(--side);
                 inset: 0 calc(100% - var(--side)) calc(100% - var(--side)) 0; }
.diagram.zoomed { overflow: auto; }
.zoom { position: absolute; right: 18px; bottom: 18px; display: grid; background: white;
        border: 1px solid var(--faint); border-radius: 6px; }
.diagram .node, .diagram .edge { cursor: pointer; }
.diagram .reach { fill: none; stroke: transparent; stroke-width: 9; }
.diagram .edge:hover .reach { stroke: #cc79a740; }
.connecting, .connecting .node { cursor: crosshair; }
.chart { width: 100%; height: 180px; flex: none; }
.chart.signals { height: 24vh; }

.train { --right: 300px; }
.plane { margin-top: 8px; }
.plane text { font-size: 17px; fill: var(--ink); }
.plane .frame { fill: transparent; stroke: var(--grey); cursor: crosshair; }
.plane .region { fill-rule: evenodd; }
.plane .dots { fill: none; stroke-linecap: round; }
.plane .sphere { fill: none; stroke-width: 1.5; }
.plane .changed { stroke-width: 5; }
.plane .current { fill: none; stroke: var(--ink); stroke-width: 3.5; }
.plane .key { stroke: var(--grey); }
.pens { border: 1px solid var(--faint); background: white; }
.pens .q-btn { width: auto; }
.pens .q-btn:last-child { min-width: 60px; }
.story { text-align: center; font-size: 17px; min-height: 26px; }
.replay { display: flex; align-items: center; gap: 12px; }
.replay .q-btn { flex: none; }
.figures { display: grid; grid-template-columns: 1fr 1fr; gap: 0 8px; margin-top: 10px; }
.figure .value:not(:empty) { font-size: 27px; font-weight: 500; line-height: 1.1;
                             margin-bottom: 8px; font-variant-numeric: tabular-nums; }
.chart.curve { height: 24vh; min-height: 140px; }

.languages { --right: 0px; }
.languages .stage { padding: 20px 24px; gap: 16px; overflow: auto; }
.trial { display: flex; gap: 16px; }
.trial .q-field { flex: 1; }
.trial .q-field__control { height: 76px; }
.trial .q-field__label { font-size: 20px; }
.trial input { font: 32px monospace; }
.verdicts { display: grid; grid: repeat(6, auto) / auto-flow minmax(0, 1fr); gap: 10px 16px;
            text-align: center; }
.verdicts .answer { min-height: clamp(120px, 100vh - 540px, 26vh); }
.verdicts .tools { justify-content: center; margin-bottom: 8px; }
.cell .word { font-size: 20px; font-weight: 500; }
.cell .note { min-height: 21px; }
.answer { display: flex; flex-direction: column; justify-content: center; padding: 20px 8px 0;
          border-radius: 10px; border: 4px solid transparent; background: var(--paper); }
.answer .word { font-size: 56px; font-weight: 700; line-height: 1.1; }
.answer .note { font-size: 16px; min-height: 24px; color: inherit; }
.answer[data-answer=yes] { background: var(--blue); color: white; }
.answer[data-answer=no] { background: #b85000; color: white; }
.answer[data-answer=other] { background: #dde1e6; }
.answer[data-answer=other] .word { font-size: 36px; }
.answer.wrong { border: 4px dashed var(--ink); }
.answer.wrong .word { text-decoration: line-through; }
.score, .test { padding-top: 10px; border-top: 1px solid var(--faint); }
.score[data-answer=none], .test[data-answer=none] { visibility: hidden; }
.test { text-align: left; }
.test .word { font-size: 16px; line-height: 30px; }
.problem { color: #a63d00; font-weight: 500; overflow-wrap: anywhere; }
.form > :has(> :is(.note, .problem):empty) { display: none; }

.busy { position: fixed; top: 10px; right: 16px; padding: 4px 14px; border-radius: 15px;
        background: #f0e442; }
.q-notification { font-size: 16px; max-width: 760px; overflow-wrap: anywhere; }
.q-notification .q-btn { color: white !important; }

@media (max-width: 1360px) {
    .tool { padding: 4px 8px; }
    .tool.q-btn--unelevated { min-width: 88px; }
    .tools { gap: 4px; }
}
@media (max-width: 1270px) {
    .view { grid-template-columns: 260px minmax(440px, 1fr) var(--right, 260px); }
    .tools .q-btn--flat .block { font-size: 0; }
    .tools .q-btn--flat .on-left { margin: 0; }
    .title .word { font-size: 17px; }
}
"""
)
