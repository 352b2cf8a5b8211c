package migrate

// TemplatesAfter lets a test plan every node by template, or none.
var TemplatesAfter = &templatesAfter
