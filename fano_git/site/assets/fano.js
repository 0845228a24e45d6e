// Loads the drawing that a page has a place for. Users' text only ever goes into text nodes and onto a canvas.
const graph = document.getElementById("graph");
const neighbourhood = document.getElementById("neighbourhood");
if (graph) (await import("./graph.js")).show(graph);
if (neighbourhood) (await import("./neighbourhood.js")).show(neighbourhood);
