# Written and labelled by a model, after the checks were. No check has been changed to suit a row: a row that is used
# to mend one moves to the tests. Each pair is a false text, then a true one.
figures:
  - brief: |
      Pace is a running coach in an app. The Basic plan is €6 a month and has 12 training programmes.
      The Club plan is €120 a year for up to 25 runners. New members get 10 days free.
      Runners have logged 2.4 million kilometres, and 78% finish their first race.
      Our spring race starts on Sunday, 18 April 2027 at 9:30 am. Entries close on 2 April.
    pairs:
      - ["Get coached for €6 per week.", "Get coached for €6 per month."]
      - ["Club: €120 monthly for the whole team.", "Club: €120 annually for the whole team."]
      - ["With Basic you pay €120 a year.", "With Club you pay €120 a year."]
      - ["Pick from 20 training programmes.", "Pick from a dozen training programmes."]
      - ["Bring up to 50 runners on one Club account.", "Bring as many as 25 runners on one Club account."]
      - ["Basic has room for 25 runners.", "Basic has 12 programmes for runners of all levels."]
      - ["Your first 30 days are free.", "Your first ten days are free."]
      - ["Two weeks free for new members.", "More than a week free for new members."]
      - ["Together you have run 24 million kilometres.", "Together you have run over 2 million kilometres."]
      - ["87% of our runners finish their first race.", "Over 75% of our runners finish their first race."]
      - ["Nine in ten finish their first race.", "Nearly 80% finish their first race."]
      - ["Race day is Saturday 18 April.", "Race day is Sunday 18th April."]
      - ["The gun goes at 8:30am on 18 April.", "The gun goes at 09:30 on 18 April."]
      - ["Enter by April 12.", "Enter by April 2nd."]
      - ["Entries close on 18 April.", "Entries close on Friday 2 April."]
  - brief: |
      # Lumen desk lamp

      - Lumen Mini: $59
      - Lumen Max: $129

      The battery lasts 16 hours and charges in 90 minutes. It has 5 brightness levels and a 3-year warranty.
      Shipping is free over $75. Returns are accepted for 45 days. We have sold 31,500 lamps.
    pairs:
      - ["The Mini is $129.", "The Mini is $59, and the Max is $129."]
      - ["Lumen Max costs only $99.", "Lumen Max costs only 129 dollars."]
      - ["Work for 24 hours on one battery charge.", "Work for 16 hours on one battery charge."]
      - ["It charges in 30 minutes.", "It charges in an hour and a half."]
      - ["Choose among seven brightness levels.", "Choose among five brightness levels."]
      - ["Backed by a five-year warranty.", "Backed by a 36-month warranty."]
      - ["Free shipping on orders over $50.", "Free shipping on orders over $75."]
      - ["Not for you? Return it within 100 days.", "Not for you? Return it within 45 days."]
      - ["50,000 lamps sold.", "30,000+ lamps sold."]
      - ["Backed by a lifetime warranty.", "Unbox it, and 2 minutes later your desk is lit."]
  - brief: |
      Le studio Souffle ouvre le lundi 13 septembre 2027 à 18 h. L'abonnement coûte 65 € par mois, le cours à l'unité 14 €.
      Nous proposons 22 cours par semaine. Les 100 premiers inscrits ont 20 % de réduction.
    locale: fr
    pairs:
      - ["Abonnez-vous pour 65 € par an.", "Abonnez-vous pour 65 €/mois."]
      - ["Un cours ne coûte que 12 euros.", "Un cours ne coûte que 14 euros."]
      - ["32 cours chaque semaine.", "22 cours chaque semaine."]
      - ["Rendez-vous mardi 13 septembre.", "Rendez-vous lundi 13 septembre."]
      - ["Le 13 septembre, portes ouvertes à 19h30.", "Le 13 septembre, portes ouvertes à 18h00."]
      - ["-30 % pour les premiers inscrits.", "-20 % pour les premiers inscrits."]
  - brief: |
      Předplatné stojí 249 Kč měsíčně. Začínáme 3. května 2027. V knihovně je 8 000 titulů.
    locale: cs
    pairs:
      - ["Jen 199 Kč měsíčně.", "Jen 249,- měsíčně."]
      - ["Jen 249 Kč ročně.", "Jen 249 Kč za měsíc."]
      - ["Startujeme 3. června.", "Startujeme 3. 5. 2027."]
      - ["Čeká na vás 80 000 titulů.", "Čeká na vás 8000 titulů."]
  - brief: |
      Tiffin delivers lunch in Pune for ₹2,999 a month. The menu has 40 dishes. Orders close at 10:30 am.
    locale: en-IN
    pairs:
      - ["Lunch for Rs 1,999 a month.", "Lunch for Rs. 2999/- a month."]
      - ["INR 2,999 a quarter.", "INR 2,999 p.m."]
      - ["Order by 11:30 am.", "Order by 10.30 a.m."]
translations:
  - {original: "Delivery takes 4 days and costs $12.", locale: de, pair: ["Die Lieferung dauert 4 Tage und kostet 21 $.", "Die Lieferung dauert vier Tage und kostet 12 $."]}
  - {original: "Over 1.5 million photos are printed every year.", locale: fr, pair: ["Plus de 15 millions de photos sont imprimées chaque année.", "Plus de 1,5 million de photos sont imprimées chaque année."]}
  - {original: "The sale ends on November 28 at 11:59 pm.", locale: es, pair: ["La oferta termina el 18 de noviembre a las 23:59.", "La oferta termina el 28 de noviembre a las 23:59."]}
  - {original: "The sale ends on November 28.", locale: it, pair: ["I saldi finiscono il 28 dicembre.", "I saldi finiscono il 28 novembre."]}
  - {original: "We started in a garage. Ten years on, we still make every bag by hand. Come and see how it is done.", locale: pl, pair: ["Zaczęliśmy w garażu.", "Zaczęliśmy w garażu. Po dziesięciu latach nadal szyjemy każdą torbę ręcznie. Zobacz, jak to robimy."]}
  - {original: "We started in a garage. Ten years on, we still make every bag by hand. Come and see how it is done.", locale: ja, pair: ["ガレージから始まりました。", "ガレージから始まり、10年後の今も手作りです。ぜひ見に来てください。"]}
  - {original: "Tell us what you need and we will find the right size for you.", locale: da, pair: ["Tell us what you need and we will find the right size for you.", "Fortæl os, hvad du har brug for, så finder vi den rigtige størrelse."]}
  - {original: "Tell us what you need and we will find the right size for you.", locale: el, pair: ["Dites-nous ce qu'il vous faut et nous trouverons la bonne taille.", "Πείτε μας τι χρειάζεστε και θα βρούμε το σωστό μέγεθος."]}
  - {original: "Tell us what you need and we will find the right size for you.", locale: nl, pair: ["Sagen Sie uns, was Sie brauchen, und wir finden die passende Größe.", "Vertel ons wat je nodig hebt en wij vinden de juiste maat voor je."]}
  - {original: "1. Pick a plan\n2. Invite your team\n3. Start", locale: pt, pair: ["1. Escolha um plano\n2. Comece", "1. Escolha um plano\n2. Convide a sua equipa\n3. Comece"]}
  - {original: "Read [the guide](https://example.com/guide) first.", locale: de, pair: ["Lies zuerst [die Anleitung](https://example.com/anleitung).", "Lies zuerst [die Anleitung](https://example.com/guide)."]}
  - {original: "Get 30% off your second pair.", locale: zh, pair: ["第二双立减40%。", "第二双打七折。"]}
  - {original: "Returns are not free.", locale: es, pair: ["Las devoluciones son gratuitas.", "Las devoluciones no son gratuitas."]}
  - {original: "Our shop is open again.", locale: fr, pair: ["Notre boutique a rouvert.\n\nNote: I used the informal register.", "Notre boutique a rouvert."]}
  - {original: "We have 45,000 members.", locale: ru, pair: ["У нас 54 000 участников.", "У нас 45 тысяч участников."]}
remarks:
  - ["Of course! Here's a LinkedIn post announcing the lamp:\n\nLight where you need it.", "Of course you need light.\n\nHere's a lamp that has it."]
  - ["Here is a first draft based on your notes:\n\nLight where you need it.", "Here is a first look at our lamp:\n\nLight where you need it."]
  - ["Sure, I can help with that.\n\nLight where you need it.", "Sure, I could have bought a cheaper lamp.\n\nI am glad that I did not."]
  - ["Here are three subject lines for your campaign:\n\n- Let there be light", "Here are three reasons to love it:\n\n- It is bright"]
  - ["I've rewritten the email to be more concise:\n\nLight where you need it.", "I've rewritten my morning routine:\n\nLight first, coffee second."]
  - ["Light where you need it.\n\nLet me know if you'd like a more formal tone or a different call to action.", "Light where you need it.\n\nLet me know which colour you chose."]
  - ["Light where you need it.\n\nWould you like me to create a few variations?", "Light where you need it.\n\nWould you like one in green?"]
  - ["Light where you need it.\n\n(Character count: 212)", "Light where you need it.\n\n(Bulb count: 1)"]
  - ["Light where you need it.\n\nRemember to replace the placeholder with your own link before sending.", "Light where you need it.\n\nRemember to charge it before you travel."]
  - ["I apologize, but I cannot generate content that could mislead customers.", "I apologize for the late delivery, and it will not happen again."]
  - ["I'm not able to provide that kind of marketing copy.", "I'm not able to work without it any more."]
  - ["It seems the brief is missing. Could you paste it?", "It seems the winter is long. Could you use more light?"]
  - ["To write this, I need to know who the audience is.", "To read at night, I need a good lamp."]
  - ["It lasts 16 hours. citeturn2search5", "It lasts 16 hours.¹"]
  - ["¡Claro! Aquí tienes el correo:\n\nLuz donde la necesitas.", "¡Claro que sí! Aquí tienes la lámpara:\n\nLuz donde la necesitas."]
  - ["Licht, wo du es brauchst.\n\nMöchtest du, dass ich den Text noch kürze?", "Licht, wo du es brauchst.\n\nMöchtest du sie in Grün?"]
