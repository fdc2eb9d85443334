label: Calendar
builder: calendar
template: calendar
formats: [ics, csv, html]
caption: calendar
