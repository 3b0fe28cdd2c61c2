// Brings a report to life. It reads without this, and this works out no figure.
import { enlivenSpikes } from "flowprof/spikes.js";
import { enlivenTables } from "flowprof/tables.js";
import { enlivenTimeline } from "flowprof/timeline.js";

enlivenTables(document);
enlivenSpikes(enlivenTimeline());
