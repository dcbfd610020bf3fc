// The POI page. Each panel wires itself up when it is imported.

import "../results.js";
import "./history.js";
import "./importing.js";
import "./list.js";
import "./mapping.js";
import "./tools.js";

import { loadCategories } from "../categories.js";

loadCategories();
