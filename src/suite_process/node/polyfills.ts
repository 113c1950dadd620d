/** The built-ins that the sandbox's code uses, and that the oldest Node which we support lacks. */
import "core-js/modules/es.promise.with-resolvers.js";
import "core-js/modules/es.promise.try.js";
import "core-js/modules/es.array.from-async.js";
import "core-js/modules/es.map.group-by.js";
import "core-js/modules/es.object.group-by.js";
import "core-js/modules/es.regexp.escape.js";
import "core-js/modules/es.set.difference.v2.js";
import "core-js/modules/es.set.union.v2.js";
import "core-js/modules/es.iterator.constructor.js";
import "core-js/modules/es.iterator.find.js";
import "core-js/modules/es.iterator.some.js";
import "core-js/modules/es.iterator.map.js";
import "core-js/modules/es.iterator.filter.js";
import "core-js/modules/es.iterator.to-array.js";
