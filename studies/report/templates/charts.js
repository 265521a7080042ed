// Draws every chart from the figure that it carries, in the page's own style.
{
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(name).trim();
  const font = { family: style.fontFamily, size: 12, color: colour("--muted") };
  const axis = {
    automargin: true,
    zeroline: false,
    gridcolor: colour("--faint"),
    ticklabelstandoff: 6,
    exponentformat: "none",
    separatethousands: true,
    title: { standoff: 10, font },
  };
  const template = {
    layout: {
      font,
      xaxis: axis,
      yaxis: axis,
      margin: { l: 8, r: 20, t: 8, b: 8 },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
      annotationdefaults: { showarrow: false },
      hovermode: "closest",
      hoverlabel: { bgcolor: "white", bordercolor: colour("--line"), font: { color: colour("--ink") } },
    },
  };
  const config = { responsive: true, displayModeBar: false, showTips: false };
  const drawn = [...document.querySelectorAll(".chart")].map((chart) => {
    const { data, layout } = JSON.parse(chart.firstElementChild.textContent);
    return Plotly.newPlot(chart, data, { ...layout, template }, config);
  });
  Promise.all(drawn).then(() => document.body.classList.add("drawn"));
}
