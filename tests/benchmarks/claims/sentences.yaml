# Written and labelled by a model, for briefs on which nothing was tuned. They stand in for the features that a
# stronger writer would invent: the embedded model invents too few to measure.
tern:
  invented:
    - Stay connected all night with free Wi-Fi.
    - Every cabin has a lock, a washbasin and a private shower.
    - Dinner is served in our restaurant car.
    - Plans changed? Tickets are fully refundable.
    - The train also stops in Prague and Dresden.
    - Your dog is welcome on board, so nobody has to stay home.
  supported:
    - Fall asleep in Hamburg and wake up in Vienna.
    - Your bike rides along at no extra charge.
    - We serve you breakfast, and it's part of the fare.
    - Lock your door and settle into one of two beds.
    - You can rebook up to the day before you leave.
    - Fares begin at just €59.
quill:
  invented:
    - Quill works with Zoom, Google Meet and Microsoft Teams.
    - Action items are assigned to the right person automatically.
    - Your recordings are protected by end-to-end encryption.
    - Export any transcript as a PDF or Word document.
    - Quill translates your meetings in real time, making global teamwork effortless.
    - Keep every recording forever.
  supported:
    - Quill turns each call into a transcript and a list of what was decided.
    - Find anything that was said in an earlier meeting with a quick search.
    - Share your notes straight to Slack.
    - Hold your meeting in Spanish or English, and Quill keeps up.
    - After a month, we delete the recording.
    - It's built for small teams who meet on Zoom.
crumb:
  invented:
    - Every loaf is made with certified organic flour.
    - We also offer a gluten-free option.
    - Manage your subscription in our app.
    - Your first loaf is on us.
    - Our bread is baked in a wood-fired oven, so the crust really sings.
    - We deliver anywhere in Yorkshire.
  supported:
    - Fresh sourdough arrives at your door each Saturday.
    - Our flour is milled right here in Yorkshire.
    - Going away? Just text us to skip a week.
    - Pick your favourite from white, rye and seeded.
    - We give our dough two whole days to rest.
    - Your bread comes by bike.
belay:
  invented:
    - All of our instructors are certified mountain guides.
    - The course ends with a day of climbing outdoors.
    - Kids aged eight and up are welcome too.
    - Shoes, a harness and a chalk bag are yours to keep.
    - Miss a lesson and you can make it up the next week.
    - There is free parking right outside the gym.
  supported:
    - You'll learn to tie knots, fall safely and place your feet.
    - Groups are small, with no more than six climbers.
    - No gear? We provide the shoes and the harness.
    - Finish the course and climb free for a month.
    - Lessons are in the evening, so they fit around work.
    - Our Denver gym now has a course for people who are new to climbing.
